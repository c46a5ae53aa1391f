package rosleaves

import (
	"errors"
	"fmt"
	"slices"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/input"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

var errNotConnected = errors.New("a leaf runs only in a connected Mission, which Leaves.Build makes")

// leaf is the part that all kinds of node share: their ports and inputs as the
// variables of an Env, and their outputs.
type leaf struct {
	mission *Mission
	info    bt.NodeInfo
	env     formula.Env

	// fixed names the ports whose values the XML settles; dynamic holds the others.
	fixed   []string
	dynamic []portReading
	inputs  []input.Reading

	reason       string
	reasonOutput *bt.PortWriter[string] // nil if the tree does not take it
}

type portReading struct {
	*port
	reader bt.PortReader[bt.Value]
	// last and lastErr are what the reader gave when the Env was last set.
	last    bt.Value
	lastErr error
}

// newLeaf makes one node. With no mission, the node is good only for checking a tree.
func (m *Mission) newLeaf(declared *declaredLeaf, s *bt.Setup) (bt.Node, error) {
	p, errs := declared.plan()
	if len(errs) > 0 {
		return nil, fmt.Errorf("it cannot be used: %w", inOneLine(errs))
	}
	if m == nil {
		m = &Mission{}
	}
	l := &leaf{mission: m, info: s.Info()}
	for _, port := range declared.ports {
		reading := portReading{port: port, reader: bt.Reader[bt.Value](s, port.Name)}
		if _, literal := s.Literal(port.Name); !literal && s.Bound(port.Name) {
			l.dynamic = append(l.dynamic, reading)
			continue
		}
		// bt itself reports a port that is missing, or whose text cannot be read.
		_, err := reading.load(&l.env)
		if _, ours := errors.AsType[*conversionError](err); ours {
			return nil, err
		}
		if err == nil {
			l.fixed = append(l.fixed, port.Name)
		}
	}
	if declared.model.Kind != bt.Condition && s.Bound(failureReason) {
		l.reasonOutput = new(bt.Writer[string](s, failureReason))
	}
	l.acquireOnConnect(p.common().reads, &l.inputs)
	return p.instantiate(l, s)
}

func (l *leaf) isFixed(variable string) bool { return slices.Contains(l.fixed, variable) }

// onConnect has the mission call connect, and report its error at this node.
func (l *leaf) onConnect(connect func() error) {
	l.mission.onConnect = append(l.mission.onConnect, func() error {
		if err := connect(); err != nil {
			return bt.Errors{{File: l.info.File, Line: l.info.Line, Path: l.info.Path, Message: l.info.Name + ": " + err.Error()}}
		}
		return nil
	})
}

func (l *leaf) acquireOnConnect(inputs []*input.Definition, readings *[]input.Reading) {
	l.onConnect(func() error {
		for _, d := range inputs {
			in, err := l.mission.acquire(d, "")
			if err != nil {
				return err
			}
			*readings = append(*readings, input.Reading{Variable: d.Name, Input: in})
		}
		return nil
	})
}

// load puts the port's value into env if it has changed. A key that is not set
// is an error, unless the port is optional.
func (r *portReading) load(env *formula.Env) (changed bool, _ error) {
	value, err := r.reader.Get()
	if value == r.last && err == r.lastErr { //nolint:errorlint // the reader repeats its very error
		return false, nil
	}
	var plain any
	switch unset := errors.Is(err, bt.ErrUnset); {
	case unset && r.optional, errors.Is(err, bt.ErrUnknown):
		plain = formula.Unknown{Reason: err.Error(), Unset: unset}
	case err != nil:
		return false, err
	case value == bt.Text("") && r.optional && r.Type != bt.TypeText:
		// Editors write a port that was left blank as port="".
		plain = formula.Unknown{Reason: "port " + r.Name + " is empty", Unset: true}
	default:
		var problem error
		if plain, problem = r.kind.convert(value.Any()); problem != nil {
			return false, &conversionError{r.Name, problem}
		}
	}
	r.last, r.lastErr = value, err
	env.Set(r.Name, plain)
	return true, nil
}

// conversionError is a value that bt lets pass, but that does not suit its port.
type conversionError struct {
	port  string
	cause error
}

func (e *conversionError) Error() string { return fmt.Sprintf("port %s: %v", e.port, e.cause) }

// loadPorts brings the ports in the Env up to date, and reports whether any changed.
func (l *leaf) loadPorts() (changed bool, _ error) {
	if !l.mission.connected {
		return false, errNotConnected
	}
	for i := range l.dynamic {
		differs, err := l.dynamic[i].load(&l.env)
		if err != nil {
			return changed, err
		}
		changed = changed || differs
	}
	return changed, nil
}

// load is loadPorts for the inputs too.
func (l *leaf) load() (changed bool, _ error) {
	changed, err := l.loadPorts()
	return input.Load(&l.env, l.inputs) || changed, err
}

// begin readies the leaf for a new run.
func (l *leaf) begin() error {
	if _, err := l.load(); err != nil {
		return err
	}
	l.setNow()
	return l.setReason("")
}

// refreshValues updates the inputs and the time, and leaves the ports as they were when the run began.
func (l *leaf) refreshValues() {
	input.Load(&l.env, l.inputs)
	l.setNow()
}

func (l *leaf) setNow() { l.env.SetNow(l.mission.leaves.host.Clock.Stamp()) }

func (l *leaf) setReason(reason string) error {
	l.reason = reason
	if l.reasonOutput == nil {
		return nil
	}
	return l.reasonOutput.Set(reason)
}

func (l *leaf) fail(reason string) (bt.Status, error) { return bt.Failure, l.setReason(reason) }

// Explain says why the leaf failed.
func (l *leaf) Explain() string { return l.reason }

// output is an output port.
type output struct {
	name   string
	value  *formula.Formula
	writer bt.PortWriter[bt.Value]
}

func (k *checker) outputs(declared spec.Map[spec.Expression], scope *formula.Scope) []output {
	var outputs []output
	for _, entry := range declared {
		if value := k.expression("outputs."+entry.Name, entry.Value, scope); value != nil {
			outputs = append(outputs, output{name: entry.Name, value: value})
		}
	}
	return outputs
}

// bindOutputs returns the outputs that the tree takes.
func bindOutputs(outputs []output, s *bt.Setup) []output {
	var bound []output
	for _, o := range outputs {
		if s.Bound(o.name) {
			o.writer = bt.Writer[bt.Value](s, o.name)
			bound = append(bound, o)
		}
	}
	return bound
}

func formulasOf(outputs []output) []*formula.Formula {
	formulas := make([]*formula.Formula, len(outputs))
	for i, o := range outputs {
		formulas[i] = o.value
	}
	return formulas
}

// evaluate returns the unset Value when there is nothing to write, as for a field that this distribution lacks.
func (o *output) evaluate(env *formula.Env) bt.Value {
	value := o.value.Eval(env)
	if unknown, ok := value.(formula.Unknown); ok && unknown.Unset {
		return bt.Value{}
	}
	return treeValue(value)
}

func (o *output) write(value bt.Value) error {
	if !value.IsSet() {
		return nil
	}
	return o.writer.Set(value)
}

func (l *leaf) writeOutputs(outputs []output) error {
	for i := range outputs {
		if err := outputs[i].write(outputs[i].evaluate(&l.env)); err != nil {
			return err
		}
	}
	return nil
}
