uint32 id
string param
