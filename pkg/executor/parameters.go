package executor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/journal"
	"github.com/bt-executor/bt_executor/pkg/ros/param"
)

// Set changes parameters as a ROS client would: all of them, or none.
func (e *Executor) Set(parameters map[string]any, done func(error)) {
	e.parameters.Set(parameters, done)
}

// Parameter returns a parameter's value, or nil if there is none of that name.
func (e *Executor) Parameter(name string) any { return e.parameters.Get(name) }

func (e *Executor) serveParameters() (err error) {
	e.parameters, err = param.Serve(e.config.Transport, param.Config{
		Declared:   declarations,
		OpenPrefix: blackboardPrefix,
		Initial:    e.config.Parameters,
		Apply:      e.applyParameters,
	})
	if err != nil {
		return err
	}
	for _, name := range e.parameters.Ignored() {
		hint := suggest.DidYouMean(name, slices.Sorted(maps.Keys(e.parameters.Values())))
		e.journal.notice(journal.Warning, "ignoring the unknown parameter %s%s", name, hint)
	}
	initial, err := readSettings(e.parameters.Values())
	if err != nil {
		return err
	}
	return e.adopt(initial)
}

// applyParameters makes the changes, or refuses them and leaves the tree undisturbed.
func (e *Executor) applyParameters(changes map[string]any, reply func(error)) {
	apply := func(done func()) {
		e.change(changes, func(err error) {
			if err != nil {
				e.journal.notice(journal.Warning, "refused a change of parameters: %v", err)
			}
			reply(err)
			done()
		})
	}
	// Only what shapes a tree waits for those being loaded. A pause must not.
	if slices.ContainsFunc(slices.Collect(maps.Keys(changes)), shapesTree) {
		e.inTurn(apply)
	} else {
		apply(func() {})
	}
}

func shapesTree(parameter string) bool {
	return parameter == "tree_file" || parameter == "tree_id" || strings.HasPrefix(parameter, blackboardPrefix)
}

// refuseInputNames guards against an entry that would hide an input, so that
// guards on it would never see the robot's value. It may run beside the loop.
func (e *Executor) refuseInputNames(entries map[string]bt.Value) error {
	for _, name := range e.leaves.Registry().Inputs() {
		if _, ok := entries[name]; ok {
			return fmt.Errorf("%s would hide the input of that name; publish on the input's topic, or choose another key", name)
		}
	}
	return nil
}

func (e *Executor) checkBlackboard(s settings) error {
	if err := e.refuseInputNames(s.blackboard); err != nil {
		return fmt.Errorf("%s%w", blackboardPrefix, err)
	}
	return nil
}

func (e *Executor) change(changes map[string]any, done func(error)) {
	values := maps.Clone(e.parameters.Values())
	maps.Copy(values, changes)
	next, err := readSettings(values)
	err = cmp.Or(err, e.checkBlackboard(next))
	_, newFile := changes["tree_file"]
	_, newID := changes["tree_id"]

	switch {
	case e.stopping:
		done(errStopping)
	case err != nil:
		done(err)
	case next.treeFile != "" && (newFile || newID):
		e.swapTo(next, !newID, done)
	case newFile:
		e.dropCandidate("tree_file was cleared")
		e.unload("tree_file was cleared")
		e.enter(journal.PhaseIdle, noTreeReason)
		done(e.adopt(next))
	default:
		if err = e.writeBlackboard(blackboardValues(changes)); err == nil {
			err = e.adopt(next)
		}
		done(err)
	}
}

// swapTo loads the tree that next names, and adopts next if that works.
func (e *Executor) swapTo(next settings, idIsLeftOver bool, done func(error)) {
	s := next.source()
	s.idIsLeftOver = idIsLeftOver
	e.loadAside(func() (*run, error) { return e.load(s) }, func(r *run, err error) {
		if err != nil {
			done(err)
			return
		}
		e.propose(r)
		if next.treeID != "" && next.treeID != r.description.ID {
			next.treeID = ""
			e.parameters.Store("tree_id", "")
		}
		done(e.adopt(next))
	})
}

// adopt acts on every setting but the choice of tree.
func (e *Executor) adopt(next settings) error {
	if !next.useSimTime {
		e.clock.FollowLoop()
	} else if err := e.clock.FollowSimulator(e.config.Transport); err != nil {
		return fmt.Errorf("use_sim_time: %w", err)
	}
	e.schedule.configure(next.tickRate, next.tickOnEvents)
	if e.goals != nil {
		e.goals.SetHandoverTimeout(next.handoverTimeout)
	}
	switch {
	case next.paused && !e.settings.paused:
		e.pause()
	case !next.paused && e.settings.paused:
		e.resume()
	}
	e.settings = next
	return nil
}

// writeBlackboard writes to the current tree and the one about to replace it.
// If an entry refuses its value, those already written get their old one back.
func (e *Executor) writeBlackboard(entries map[string]bt.Value) error {
	var undo []func()
	for _, r := range []*run{e.current, e.candidate} {
		if r == nil || r.ended {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			old, _ := r.tree.Get(key)
			if err := r.tree.Set(key, entries[key]); err != nil {
				for _, restore := range undo {
					restore()
				}
				return fmt.Errorf("%s%s: %w", blackboardPrefix, key, err)
			}
			undo = append(undo, func() { _ = r.tree.Set(key, old) })
		}
	}
	if len(undo) > 0 && e.ticking() && !e.current.resting {
		e.schedule.force()
	}
	return nil
}
