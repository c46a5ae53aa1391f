// Package model describes node types and trees in the languages of other tools:
// a palette for Groot2, and diagrams for Mermaid and Graphviz.
package model

import (
	"io"

	"github.com/beevik/etree"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

var portTags = map[bt.Direction]string{bt.In: "input_port", bt.Out: "output_port", bt.InOut: "inout_port"}

// WritePalette writes a TreeNodesModel of the types that an editor does not have built in.
func WritePalette(w io.Writer, types []bt.NodeType) error {
	document := etree.NewDocument()
	document.WriteSettings.CanonicalAttrVal = true // keeps line breaks in defaults
	document.WriteSettings.CanonicalText = true
	document.CreateProcInst("xml", `version="1.0" encoding="UTF-8"`)
	root := document.CreateElement("root")
	root.CreateAttr("BTCPP_format", "4")
	models := root.CreateElement("TreeNodesModel")
	for _, t := range types {
		if !t.Standard() {
			describe(models.CreateElement(t.Kind.String()), t)
		}
	}
	document.Indent(2)
	_, err := document.WriteTo(w)
	return err
}

func describe(model *etree.Element, t bt.NodeType) {
	model.CreateAttr("ID", t.ID)
	for _, p := range t.Ports {
		port := model.CreateElement(portTags[p.Direction])
		port.CreateAttr("name", p.Name)
		if name := p.Type.String(); name != "" {
			port.CreateAttr("type", name)
		}
		if p.Default != nil {
			port.CreateAttr("default", *p.Default)
		}
		if p.Description != "" {
			port.SetText(p.Description)
		}
	}
	if t.Description != "" {
		model.CreateElement("MetadataFields").CreateElement("Metadata").CreateAttr("description", t.Description)
	}
}
