package lint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/bt/script"
)

// Nothing in a declaration marks a condition as one about safety, so what it tests has to tell, or
// else its name. Others, such as IsCharging before Undock, are often meant to be checked once.
var (
	wellWords = []string{
		"ok", "okay", "safe", "clear", "cleared", "released", "free", "healthy", "good", "enough", "alive",
		"connected", "comm", "localized", "localised",
	}
	alarmWords = []string{
		"emergency", "estop", "obstacle", "collision", "bumper", "cliff", "danger", "unsafe", "low", "critical",
		"fault", "lost", "stuck", "blocked", "overheated", "overheating",
	}
)

// extremes are a good and the worst value of each built-in input that is about safety. The good
// battery is not full, since a test for a full one is about when to set out, and once is enough.
var extremes = map[string][2]bt.Value{
	"battery_level":  {bt.Real(0.75), bt.Real(0)},
	"link_quality":   {bt.Real(1), bt.Real(0)},
	"obstacle_ahead": {bt.Real(1000), bt.Real(0)},
	"is_localized":   {bt.Bool(true), bt.Bool(false)},
	"emergency":      {bt.Bool(false), bt.Bool(true)},
}

// someThreshold stands for a declared condition's ports and constants. It lies between all the extremes.
var someThreshold = bt.Real(0.3)

// word finds the words of a name, and passes over acronyms such as the one in IsGPSLost.
var word = regexp.MustCompile(`OK|EStop|[A-Z]?[a-z]+`)

func wordsOf(id string) map[string]bool {
	words := map[string]bool{}
	for _, w := range word.FindAllString(id, -1) {
		words[strings.ToLower(w)] = true
	}
	return words
}

// answerWhenWell returns what a safety condition answers while all is well, and Idle for any other condition.
func answerWhenWell(n *bt.NodeInfo) bt.Status {
	if test := ownTest(n); test != nil {
		return testWhenWell(test.Script, test.Reads, bt.Unknown())
	}
	return cmp.Or(testWhenWell(n.Test, n.Reads, someThreshold), nameWhenWell(n.ID))
}

func nameWhenWell(id string) bt.Status {
	words := wordsOf(id)
	has := func(w string) bool { return words[w] }
	saysWell := slices.ContainsFunc(wellWords, has)
	switch {
	case !saysWell && !slices.ContainsFunc(alarmWords, has):
		return bt.Idle
	case saysWell != (words["no"] || words["not"]):
		return bt.Success
	default:
		return bt.Failure
	}
}

// testWhenWell runs a test with its inputs at their extremes, and with other in place of each name
// that is no input. Plain comparisons read the same in a leaves file as in a script; a test that
// does not gives no verdict.
func testWhenWell(source string, reads []bt.KeyUse, other bt.Value) bt.Status {
	parsed, err := script.Parse(source)
	if err != nil {
		return bt.Idle
	}
	var truths [2]script.Truth
	for extreme := range truths {
		truths[extreme], _ = parsed.BindTest(script.Env{Cell: func(name string, _ bool) *script.Cell {
			if !slices.ContainsFunc(reads, func(use bt.KeyUse) bool { return isInput(use) && use.Key == name }) {
				return script.NewCell(other)
			}
			if values, ok := extremes[name]; ok {
				return script.NewCell(values[extreme])
			}
			return script.NewCell(bt.Unknown())
		}}).Run()
	}
	switch best, worst := truths[0], truths[1]; {
	case best == worst:
		return bt.Idle
	case best == script.True || worst == script.False:
		return bt.Success
	default:
		return bt.Failure
	}
}

func isInput(use bt.KeyUse) bool { return use.Source == bt.FromInput }
