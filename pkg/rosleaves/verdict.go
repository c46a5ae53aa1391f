package rosleaves

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/input"
)

// verdict is a condition's answer for one set of port values. It is evaluated
// again only when one of its inputs or ports has changed.
//
// With hysteresis or debounce it is shared by all nodes with those values, and
// follows its inputs whether or not they are ticked.
type verdict struct {
	plan   *conditionPlan
	leaves *Leaves
	key    verdictKey // if it is shared
	users  int

	env formula.Env
	// inputs are acquired while open is set; with a topic of its own, that is the last.
	inputs []input.Reading
	open   bool
	topic  string
	// outdated forces an evaluation, and evaluations counts them.
	outdated    bool
	evaluations uint64

	// answer is what the nodes say. latest is what the values say now, which debounce may hold back.
	answer, latest bool
	unknown        bool
	// tripped is set from when the condition was known to be false until it recovers.
	tripped bool

	// settled is set once there has been a known answer; the first needs no debounce.
	settled  bool
	timer    *ros.Timer
	closedAt time.Duration

	// For changed() and entering(): the watched values as of the last tick, and what was supplied in it.
	previous            []any
	entering, hadChange bool
}

func newVerdict(p *conditionPlan, l *Leaves) *verdict {
	v := &verdict{plan: p, leaves: l, previous: make([]any, len(p.when.Watches))}
	v.env.Detail = func(name string) string { return input.Detail(v.inputs, name) }
	v.env.SetEntering(false)
	v.timer = l.host.Clock.NewTimer(func() {
		l.Refresh() // which may show that the new answer has not lasted
		if !v.timer.Pending() && v.answer != v.latest {
			v.give()
			l.host.Wake()
		}
	})
	return v
}

// bind takes the ports' values from env, and acquires the inputs.
func (v *verdict) bind(env *formula.Env) error {
	for _, p := range v.plan.ports {
		v.env.Set(p.Name, env.Get(p.Name))
	}
	topic, err := v.plan.topic.resolve(env)
	if err == nil && (!v.open || topic != v.topic) {
		err = v.acquire(topic)
	}
	if err == nil {
		v.outdated = true
		v.update()
	}
	return err
}

func (v *verdict) acquire(topic string) error {
	var readings []input.Reading
	add := func(variable string, d *input.Definition, topic string) error {
		in, err := v.leaves.store.Acquire(d, topic)
		if err != nil {
			releaseAll(readings)
			return err
		}
		readings = append(readings, input.Reading{Variable: variable, Input: in})
		return nil
	}
	for _, d := range v.plan.reads {
		if err := add(d.Name, d, ""); err != nil {
			return err
		}
	}
	if v.plan.message != nil {
		if err := add(input.MessageVariable, v.plan.message, topic); err != nil {
			return err
		}
	}
	releaseAll(v.inputs)
	if !v.open && v.plan.remembers() {
		v.settled = v.settled && v.leaves.host.Clock.Now()-v.closedAt <= v.plan.debounce
		v.leaves.memory.watch(v)
	}
	v.inputs, v.topic, v.open = readings, topic, true
	return nil
}

func releaseAll(readings []input.Reading) {
	for _, r := range readings {
		r.Input.Release()
	}
}

func (v *verdict) release() {
	if v.users--; v.users > 0 {
		return
	}
	releaseAll(v.inputs)
	v.timer.Stop()
	v.inputs, v.open, v.closedAt = nil, false, v.leaves.host.Clock.Now()
	if v.plan.remembers() {
		v.leaves.memory.shelve(v)
	}
}

func (v *verdict) update() {
	if input.Load(&v.env, v.inputs) || v.outdated {
		v.evaluate()
	}
}

func (v *verdict) evaluate() {
	v.outdated, v.hadChange = false, false
	v.evaluations++
	for i, name := range v.plan.when.Watches {
		changed := !reflect.DeepEqual(v.watched(name), v.previous[i])
		v.env.SetChanged(name, changed)
		v.hadChange = v.hadChange || changed
	}
	holds, unknown := v.decider().Test(&v.env)
	if v.latest, v.unknown = holds, unknown != nil; v.unknown {
		v.latest = v.plan.ifUnknown
	}
	switch {
	case v.latest == v.answer || v.plan.debounce == 0 || !v.settled:
		v.timer.Stop()
		v.give()
	case !v.timer.Pending():
		v.timer.After(v.plan.debounce)
	}
}

// decider returns the expression that the answer depends on now.
func (v *verdict) decider() *formula.Formula {
	if v.tripped && v.plan.recover != nil {
		if holds, _ := v.plan.when.Test(&v.env); holds {
			return v.plan.recover
		}
	}
	return v.plan.when
}

// give makes the latest answer the one that the nodes give. An unknown input neither trips nor recovers.
func (v *verdict) give() {
	v.answer = v.latest
	if !v.unknown {
		v.tripped, v.settled = !v.answer, true
	}
}

// watched returns nil for any unknown value, whatever its reason.
func (v *verdict) watched(name string) any {
	if _, unknown := v.env.Get(name).(formula.Unknown); unknown {
		return nil
	}
	return v.env.Get(name)
}

// advance is update for a tick of a condition that looks back at its previous tick.
func (v *verdict) advance(entering bool) {
	if entering != v.entering {
		v.entering, v.outdated = entering, true
		v.env.SetEntering(entering)
	}
	v.update()
	if v.hadChange {
		for i, name := range v.plan.when.Watches {
			v.previous[i] = v.watched(name)
		}
		v.outdated = true
	}
}

func (v *verdict) explain() string {
	decider := v.decider()
	text := decider.Explain(&v.env)
	switch {
	case v.latest != v.answer:
		text += fmt.Sprintf(", but not yet for %v", v.plan.debounce)
	case decider == v.plan.recover:
		text = "not recovered: " + text
	}
	return text
}

func (v *verdict) reportInputs() {
	for _, r := range v.inputs {
		if event, ok := r.Input.Event(); ok {
			v.leaves.host.Emit(event)
		}
	}
}

// maxShelved bounds the verdicts that no node holds, for ports whose values never repeat.
const maxShelved = 1000

type verdictKey struct {
	plan  *conditionPlan
	ports string
}

// verdictMemory keeps the verdicts that have hysteresis or debounce.
type verdictMemory struct {
	byKey map[verdictKey]*verdict
	// watched are held by nodes. shelved are not, and are oldest first.
	watched, shelved []*verdict
}

func (m *verdictMemory) recall(p *conditionPlan, l *Leaves, env *formula.Env) *verdict {
	var ports strings.Builder
	for _, port := range p.ports {
		fmt.Fprintf(&ports, "%#v,", env.Get(port.Name))
	}
	key := verdictKey{p, ports.String()}
	if v := m.byKey[key]; v != nil {
		return v
	}
	v := newVerdict(p, l)
	v.key = key
	return v
}

func (m *verdictMemory) watch(v *verdict) {
	if m.byKey == nil {
		m.byKey = map[verdictKey]*verdict{}
	}
	if m.byKey[v.key] == v {
		m.shelved = remove(m.shelved, v)
	}
	m.byKey[v.key], m.watched = v, append(m.watched, v)
}

func (m *verdictMemory) shelve(v *verdict) {
	m.watched, m.shelved = remove(m.watched, v), append(m.shelved, v)
	if len(m.shelved) > maxShelved {
		// One that has tripped is the last to be forgotten.
		oldest := m.shelved[max(0, slices.IndexFunc(m.shelved, func(v *verdict) bool { return !v.tripped }))]
		m.shelved = remove(m.shelved, oldest)
		delete(m.byKey, oldest.key)
	}
}

func remove[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
