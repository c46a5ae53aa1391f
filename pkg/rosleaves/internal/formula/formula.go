// Package formula compiles the expressions of a leaves file.
//
// The language is expr's. It is checked at load against the fields of ROS
// interfaces, and evaluated with three-valued logic: a value can be Unknown, and
// so is all that depends on it, unless the known side of &&, || or ?? decides.
package formula

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/checker/nature"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// Scope is what an expression may refer to.
type Scope struct {
	// Variables get their values from the Env.
	Variables map[string]Variable
	// Shared holds more variables, which many scopes have. One of Variables hides one of these.
	Shared map[string]Variable
	// Constants are plain data. A variable hides a constant of its name.
	Constants map[string]any
	// Interfaces lend their constants by their bare names, as the variables' own do.
	Interfaces []*ros.MessageType
	// Clock allows now(), and History allows changed() and entering().
	Clock, History bool
}

// Lookup returns the variable with the name.
func (s *Scope) Lookup(name string) (Variable, bool) {
	v, ok := s.Variables[name]
	if !ok {
		v, ok = s.Shared[name]
	}
	return v, ok
}

// Variable describes one name of a Scope.
type Variable struct {
	Type Type
	// Origin is the message that the value was taken from, if any.
	Origin *ros.MessageType
	// IsInput is for the caller, to tell inputs from the other variables.
	IsInput bool
	// Err is why the variable cannot be used.
	Err error
}

// Formula is a compiled expression. It does not change, so goroutines can share it.
type Formula struct {
	Source string
	Type   Type
	// Reads lists the variables that it uses, in order of appearance.
	Reads []string
	// Watches lists the variables that it passes to changed().
	Watches []string
	// UsesClock and UsesHistory say whether the Env must have the time, and the history.
	UsesClock, UsesHistory bool

	paths []string // variable.field.field, as far as the fields are named
	root  term
}

// Compile parses and checks an expression.
func Compile(source string, scope *Scope) (*Formula, error) {
	config := newConfig()
	tree, err := parser.ParseWithConfig(source, config)
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %s%s", source, message(err), syntaxHint(source))
	}
	names, err := resolve(tree, scope)
	if err != nil {
		return nil, err
	}
	f := names.formula
	f.Source = source
	if f.Type, err = check(tree, config, scope, f.Reads); err != nil {
		return nil, err
	}

	// The checker leaves types in the tree, and the compiler would rely on them
	// where the values at run time are wider, so the code comes from a fresh tree.
	config.Env = nature.Nature{}
	if tree, err = parser.ParseWithConfig(source, config); err != nil {
		return nil, err
	}
	if names, err = resolve(tree, scope); err != nil {
		return nil, err
	}
	f.root, err = split(tree, config, names)
	return f, err
}

var (
	braced       = regexp.MustCompile(`^\{\w+\}$`)
	withTimeUnit = regexp.MustCompile(`\b\d+(ms|s|m|h)\b`)
	plainText    = regexp.MustCompile(`^[\pL/~][\pL\pN_/.,:!? -]*$`)
)

// syntaxHint guesses what was meant by something that is no expression.
func syntaxHint(source string) string {
	switch {
	case braced.MatchString(source):
		return "; name a port here without braces"
	case strings.Count(source, "(") > strings.Count(source, ")"):
		return "; if it goes on with #, YAML took that for a comment: put the expression in quotes"
	case withTimeUnit.MatchString(source):
		return "; in an expression a duration is a number of seconds"
	case plainText.MatchString(source):
		return quotingHint(source)
	}
	return ""
}

func quotingHint(text string) string {
	return fmt.Sprintf(`; text needs quotes inside YAML's own, as in '"%s"'`, text)
}

// CompileBool is Compile for an expression that must be true or false.
func CompileBool(source string, scope *Scope) (*Formula, error) {
	f, err := Compile(source, scope)
	if err == nil && f.Type.Kind != Bool && f.Type.Kind != Any {
		return nil, fmt.Errorf("%q is %v, where true or false is needed", source, f.Type)
	}
	return f, err
}

func check(tree *parser.Tree, config *conf.Config, scope *Scope, reads []string) (Type, error) {
	types := natures{}
	config.Env = nature.FromType(goTypes[Message])
	config.Env.TypeData = &nature.TypeData{Fields: map[string]nature.Nature{}}
	config.Env.Strict, config.Strict = true, true
	for _, name := range reads {
		v, _ := scope.Lookup(name)
		config.Env.Fields[name] = types.of(v.Type)
	}
	visit(&tree.Node, func(node *ast.Node) {
		if call, ok := (*node).(*ast.CallNode); ok {
			if callee, ok := call.Callee.(*ast.IdentifierNode); ok {
				callee.Value += checkedSuffix
			}
		}
	})
	_, err := checker.Check(tree, config)
	if err == nil {
		return types.typeOf(tree.Node.Nature()), nil
	}
	err = fmt.Errorf("in %q: %s", tree.Source.String(), goNames.Replace(message(err)))
	visit(&tree.Node, func(node *ast.Node) {
		if member, name, ok := namedMember(*node); ok {
			base := member.Node.Nature()
			if t := types[base.TypeData]; t != nil {
				if _, exists := base.Fields[name]; !exists {
					err = noField(t, name)
				}
			}
		}
	})
	return Type{}, err
}

var goNames = strings.NewReplacer("map[string]interface {}", "message", "[]interface {}", "list", "interface {}", "any", "float64", "float")

// message drops the picture of the source that expr's errors carry.
func message(err error) string {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return located.Message
	}
	return err.Error()
}

func noField(t *ros.MessageType, name string) error {
	fields := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = field.Name
	}
	if len(fields) == 0 {
		return fmt.Errorf("%s has no field %q, nor any other", t.Name, name)
	}
	hint := suggest.DidYouMean(name, slices.AppendSeq(slices.Clone(fields), maps.Keys(t.Constants)))
	return fmt.Errorf("%s has no field %q (it has %s)%s", t.Name, name, strings.Join(fields, ", "), hint)
}

// Fields lists the dotted paths that the formulas read of a message variable,
// in the form of ros.Subscription.Fields: nil means all. A formula may be nil.
func Fields(variable string, formulas ...*Formula) []string {
	fields := []string{}
	for _, f := range formulas {
		if f == nil {
			continue
		}
		for _, path := range f.paths {
			if path == variable {
				return nil
			}
			if field, ok := strings.CutPrefix(path, variable+"."); ok {
				fields = append(fields, field)
			}
		}
	}
	// Sorted, a field comes just before those inside it, which it covers.
	slices.Sort(fields)
	outermost := fields[:0]
	for _, field := range fields {
		if n := len(outermost); n == 0 || !strings.HasPrefix(field+".", outermost[n-1]+".") {
			outermost = append(outermost, field)
		}
	}
	return outermost
}

// MayBeUnknown reports whether the result can be Unknown, given the variables that can.
func (f *Formula) MayBeUnknown(variable func(name string) bool) bool {
	return f.root.mayBeUnknown(variable)
}

type visitor func(*ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }

// visit calls fn for every node, children first.
func visit(root *ast.Node, fn func(*ast.Node)) { ast.Walk(root, visitor(fn)) }

func namedMember(node ast.Node) (_ *ast.MemberNode, name string, ok bool) {
	if member, ok := node.(*ast.MemberNode); ok && !member.Method {
		if property, ok := member.Property.(*ast.StringNode); ok {
			return member, property.Value, true
		}
	}
	return nil, "", false
}
