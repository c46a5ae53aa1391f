// Package script is BehaviorTree.CPP's script language, with expr's functions and access to the
// fields of objects on top, and the values and variables that it works on.
//
// A script is parsed once and then bound to its variables, which compiles it to closures. Running
// it looks up no names and, for numbers and truth values, allocates nothing.
package script

import (
	"fmt"
	"strings"
)

// Env gives a script's names their meaning.
type Env struct {
	// Cell returns the variable of that name, which need not exist yet.
	Cell func(name string, written bool) *Cell
	// Constants take precedence over variables, except as the target of an assignment.
	Constants Constants
	// Budget, if not nil, bounds the work on texts and lists of all programs that share it.
	Budget *Budget
}

// Truth is the answer of a test in three-valued logic.
type Truth uint8

// The truth values.
const (
	False Truth = iota
	True
	Undecided // it depends on an Unknown value
)

func truthOf(b bool) Truth {
	if b {
		return True
	}
	return False
}

// An expression compiles to whichever of these suits the place where it stands.
// One that fails records the error in its program and answers as if it were unknown.
type (
	valueFunc  func() Value
	numberFunc func() (f float64, known bool)
	truthFunc  func() Truth
)

// Program is a script bound to its variables. It is not safe for concurrent use.
type Program struct {
	first     []valueFunc // all statements but the last
	last      truthFunc
	err       error // the first of the current run
	peeking   bool
	tidied    bool // source is on one line
	source    string
	constants Constants
	budget    *Budget
	reads     []variable // the first few, each once
}

type variable struct {
	name string
	cell *Cell
}

// Bind compiles s to be run for its assignments.
func (s *Script) Bind(env Env) *Program { return s.bind(env, false) }

// BindTest compiles s to be run for the truth of its last statement.
func (s *Script) BindTest(env Env) *Program { return s.bind(env, true) }

func (s *Script) bind(env Env, isTest bool) *Program {
	p := &Program{source: s.source, constants: env.Constants, budget: env.Budget}
	c, last := compiler{Program: p, cell: env.Cell}, len(s.statements)-1
	p.first = c.values(s.statements[:last])
	if isTest {
		p.last = c.truth(s.statements[last])
	} else {
		statement := c.value(s.statements[last])
		p.last = func() Truth { statement(); return True }
	}
	p.reads = append(p.reads, c.seen[:c.seenCount]...)
	return p
}

// Run runs the program. Nothing is assigned after an error.
func (p *Program) Run() (Truth, error) {
	for _, statement := range p.first {
		statement()
	}
	truth := p.last()
	if err := p.err; err != nil {
		p.err = nil
		return Undecided, err
	}
	return truth, nil
}

// Peek is Run with the assignments left out.
func (p *Program) Peek() (Truth, error) {
	p.peeking = true
	truth, err := p.Run()
	p.peeking = false
	return truth, err
}

// Source returns the script on one line.
func (p *Program) Source() string {
	if !p.tidied {
		p.source, p.tidied = strings.Join(strings.Fields(p.source), " "), true
	}
	return p.source
}

// maxExplained is how many variables an explanation shows.
const maxExplained = 20

// AppendExplanation appends the script with the present values of the variables that it reads,
// as in "level < 0.15 (level = 0.12)".
func (p *Program) AppendExplanation(text []byte) []byte {
	text = append(text, p.Source()...)
	separator := " ("
	for _, v := range p.reads {
		text, separator = append(append(text, separator...), v.name...), ", "
		value := v.cell.Get()
		relation := " is "
		if value.isNumber() || value.Kind() == KindText {
			relation = " = "
		}
		text = append(append(text, relation...), value.brief()...)
	}
	if len(p.reads) > 0 {
		text = append(text, ')')
	}
	return text
}

// check records err, and reports whether there was none.
func (p *Program) check(err error) bool {
	if p.err == nil && err != nil {
		p.err = err
	}
	return err == nil
}

func (p *Program) failf(format string, args ...any) Value {
	p.check(fmt.Errorf(format, args...))
	return Unknown()
}
