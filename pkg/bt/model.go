package bt

import (
	"cmp"

	"github.com/bt-executor/bt_executor/pkg/bt/internal/xmltree"
)

// Models returns the types that the document's TreeNodesModel describes. They have no New function.
// A port's type is the text that the model gives, as its Type.String().
func (d *Document) Models() []NodeType {
	models := make([]NodeType, len(d.models))
	for i := range d.models {
		models[i] = d.models[i].clone()
	}
	return models
}

func (d *Document) model(id string) *NodeType {
	if i, ok := d.modelOf[id]; ok {
		return &d.models[i]
	}
	return nil
}

var portTags = map[string]Direction{"input_port": In, "output_port": Out, "inout_port": InOut}

func (r *reader) addModels(f *file, list *element) {
	for _, e := range list.Children {
		kind, ok := kindOfTag(e.Tag)
		if !ok {
			continue
		}
		id, _ := e.Attr("ID")
		if id == "" {
			r.warnings.addf(f.name, e.Line, "this %s has no ID and is ignored", e.Tag)
			continue
		}
		if len(e.Children) > xmltree.MaxAttributes {
			r.errors.addf(f.name, e.Line, "%s has more ports than the limit of %d", id, xmltree.MaxAttributes)
			continue
		}
		model := NodeType{ID: id, Kind: kind, Ports: modelPorts(e), origin: undeclared}
		model.Description, _ = e.Attr("description")
		if known := r.model(id); known != nil {
			*known = model
			continue
		}
		r.modelOf[id] = len(r.models)
		r.models = append(r.models, model)
	}
}

func modelPorts(model *element) []Port {
	var ports []Port
	for _, e := range model.Children {
		direction, isPort := portTags[e.Tag]
		name, _ := e.Attr("name")
		if !isPort || !isPortName(name) {
			continue
		}
		description, _ := e.Attr("description")
		port := Port{Name: name, Direction: direction, Description: cmp.Or(e.Text, description)}
		if typeName, _ := e.Attr("type"); typeName != "" {
			port.Type = CustomType(typeName, nil)
		}
		if text, ok := e.Attr("default"); ok {
			port.Default = &text
		}
		ports = append(ports, port)
	}
	return ports
}
