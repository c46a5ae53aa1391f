package executor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/internal/lint"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// mostWarnings is how many warnings about one tree are logged.
const mostWarnings = 20

var errStopping = errors.New("the executor is shutting down")

// source says which tree to load, and how. It shares nothing with the loop.
type source struct {
	file    string
	options bt.Options
	// idIsLeftOver is set when the tree's ID was chosen for an earlier file. If
	// this file has no such tree, its main tree is taken.
	idIsLeftOver bool
}

// load reads and builds a tree. It may run beside the loop.
func (e *Executor) load(s source) (*run, error) {
	// A faulty document that could be read goes on to build, which reports all errors at once.
	document, err := e.config.ReadTree(s.file, s.options)
	if document == nil {
		return nil, err
	}
	if s.idIsLeftOver && !slices.Contains(document.TreeIDs(), s.options.TreeID) {
		s.options.TreeID = ""
	}
	return e.build(document, s)
}

// build may run beside the loop.
func (e *Executor) build(document *bt.Document, s source) (r *run, err error) {
	// Users' Go code runs here, and must not take the running tree down with it.
	defer func() {
		if cause := recover(); cause != nil {
			r, err = nil, fmt.Errorf("%s: panic while building the tree: %v", s.file, cause)
		}
	}()
	s.options.Substitute = e.config.Substitute
	mission, err := e.leaves.Build(document, s.options)
	if err != nil {
		return nil, err
	}
	r = newRun(mission, s.file, document.Hash())
	for _, warning := range slices.Concat(document.Warnings(), e.leaves.Warnings()) {
		r.warnings = append(r.warnings, warning.Error())
	}
	registry := e.leaves.Registry()
	options := lint.Options{Inputs: registry.Inputs(), Constants: registry.Constants(), Preconditions: s.options.Preconditions}
	for _, finding := range lint.Tree(r.tree, options) {
		finding.Severity = "" // the event's level says it
		r.warnings = append(r.warnings, finding.String())
	}
	return r, nil
}

// inTurn runs changes of the tree one at a time, in the order they were asked for.
func (e *Executor) inTurn(swap func(done func())) {
	e.swaps = append(e.swaps, swap)
	if len(e.swaps) == 1 {
		swap(e.nextSwap)
	}
}

func (e *Executor) nextSwap() {
	e.swaps = slices.Delete(e.swaps, 0, 1)
	if len(e.swaps) > 0 {
		e.swaps[0](e.nextSwap)
	}
}

// loadAside loads and connects a tree while the current one ticks on, then calls done on the loop.
func (e *Executor) loadAside(load func() (*run, error), done func(*run, error)) {
	var r *run
	var err error
	var connect func()
	connect = func() {
		more := false
		if e.stopping {
			err = errStopping
		} else if err == nil {
			more, err = r.mission.ConnectNext()
		}
		if more {
			e.loop.Post(connect) // posts take turns with timers, so ticks come in between
			return
		}
		if err != nil && r != nil {
			r.mission.Close()
		}
		done(r, err)
	}
	e.loop.Background(func() { r, err = load() }, connect)
}

// propose has a connected tree take over once its inputs have arrived.
func (e *Executor) propose(r *run) {
	for i, warning := range r.warnings {
		if i == mostWarnings {
			e.journal.notice(journal.Warning, "bt_executor check lists %d more warnings", len(r.warnings)-i)
			break
		}
		e.journal.notice(journal.Warning, "%s", warning)
	}
	e.dropCandidate("preempted by the tree " + r.description.ID)
	e.candidate = r
	e.candidateTimer.After(0)
}

func (e *Executor) dropCandidate(reason string) {
	r := e.candidate
	if r == nil {
		return
	}
	e.candidate = nil
	e.candidateTimer.Stop()
	r.mission.Close()
	if r.request != nil {
		r.request.answer(bt.Idle, reason)
	}
}

func (e *Executor) considerCandidate() {
	r := e.candidate
	e.leaves.Refresh()
	waiting := r.mission.Waiting(e.settings.startupTimeout)
	if e.clock.AwaitsSimulator() {
		waiting = append(waiting, "/clock")
	}
	if len(waiting) == 0 {
		e.takeOver()
		return
	}
	// An input that arrives wakes the executor; the poll is for those that never do.
	e.candidateTimer.After(5 * pollPeriod)
	if r.announced {
		return
	}
	r.announced = true
	reason := fmt.Sprintf("tree %s starts once it has heard from %s", r.description.ID, strings.Join(waiting, ", "))
	if e.current == nil || e.current.ended {
		e.enter(journal.PhaseWaiting, reason)
	} else {
		e.journal.notice(journal.Info, "%s", reason)
	}
}

func (e *Executor) takeOver() {
	r := e.candidate
	e.candidate = nil
	e.unload("preempted by the tree " + r.description.ID)
	e.current, r.startedAt = r, e.treeTime()
	e.journal.emit(journal.Event{Kind: journal.KindTree, Level: journal.Info, Name: r.description.ID, Tree: r.description})
	if e.settings.paused {
		e.enter(journal.PhasePaused, "")
		return
	}
	e.enter(journal.PhaseRunning, "")
	e.schedule.start(0)
}

// unload halts the current tree and lets go of it. Its goals stay with the tracker.
func (e *Executor) unload(reason string) {
	if e.current == nil {
		return
	}
	e.halt(reason)
	e.current.mission.Close()
	e.current = nil
}
