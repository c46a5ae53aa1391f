package metrics

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/journal"
)

const contentType = "text/plain; version=0.0.4; charset=utf-8"

// page is an answer in Prometheus's text format. The client library would write the
// same, but with protobuf it takes over 2 MiB of the node's memory, scraped or not.
type page struct{ bytes.Buffer }

// metric takes samples until the page's next metric is begun.
type metric struct {
	page   *page
	name   string
	labels []string
}

func (p *page) begin(kind, name, help string, labels []string) metric {
	fmt.Fprintf(p, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	return metric{p, name, labels}
}

func (p *page) counter(name, help string, labels ...string) metric {
	return p.begin("counter", name, help, labels)
}

func (p *page) gauge(name, help string, labels ...string) metric {
	return p.begin("gauge", name, help, labels)
}

func (p *page) histogram(name, help string, h *journal.Histogram) {
	p.begin("histogram", name, help, nil)
	buckets := metric{p, name + "_bucket", []string{"le"}}
	var count float64
	for i, inBucket := range h.Counts {
		bound := "+Inf"
		if i < len(journal.HistogramBounds) {
			bound = fmt.Sprint(journal.HistogramBounds[i].Seconds())
		}
		count += float64(inBucket)
		buckets.add(count, bound)
	}
	metric{page: p, name: name + "_sum"}.add(h.Sum.Seconds())
	metric{page: p, name: name + "_count"}.add(count)
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// add writes a sample, with one text for each of the metric's labels.
func (m metric) add(value float64, texts ...string) {
	m.page.WriteString(m.name)
	if len(m.labels) > 0 {
		pairs := make([]string, len(m.labels))
		for i, label := range m.labels {
			// A file's name need not be UTF-8.
			pairs[i] = label + `="` + escapes.Replace(strings.ToValidUTF8(texts[i], "\ufffd")) + `"`
		}
		fmt.Fprintf(m.page, "{%s}", strings.Join(pairs, ","))
	}
	fmt.Fprintf(m.page, " %v\n", value)
}
