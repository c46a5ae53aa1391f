package bt

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// list is a port that holds items: a list, or text with semicolons between them.
type list struct {
	reader   PortReader[Value]
	itemType Type
	from     Value // what items was made from
	items    []Value
	next     int
}

func newList(s *Setup, port string, itemType Type) list {
	l := list{reader: Reader[Value](s, port), itemType: itemType}
	if literal, ok := s.Literal(port); ok {
		if err := l.load(literal); err != nil {
			s.failPort(s.binding(port).port, err)
		}
	}
	return l
}

func (l *list) rewind(n *node) {
	l.next = 0
	if v := need(n, l.reader); v != l.from {
		if err := l.load(v); err != nil {
			panic(n.fault(err))
		}
	}
}

func (l *list) load(v Value) error {
	items, err := ItemsOf(v)
	for i := 0; i < len(items) && err == nil; i++ {
		if items[i], err = l.itemType.Convert(items[i]); err != nil {
			err = fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	if err == nil {
		l.from, l.items = v, items
	}
	return err
}

// ItemsOf returns the items that ForEach and the Loop nodes find in v.
func ItemsOf(v Value) ([]Value, error) {
	var items []Value
	if text, isText := v.AsText(); isText {
		if text != "" {
			items = make([]Value, 0, strings.Count(text, ";")+1)
		}
		for text != "" {
			var item string
			item, text, _ = strings.Cut(text, ";")
			items = append(items, Text(item))
		}
		return items, nil
	}
	slice := reflect.ValueOf(v.Any())
	if slice.Kind() != reflect.Slice && slice.Kind() != reflect.Array {
		return nil, errors.New("the items must be a list, or text with ; between them")
	}
	for i := range slice.Len() {
		items = append(items, ValueOf(slice.Index(i).Interface()))
	}
	return items, nil
}

func listPort(name string) Port {
	return Port{Name: name, Description: "A list, or text with ; between the items.", Required: true, Check: func(v Value) error {
		_, err := ItemsOf(v)
		return err
	}}
}

// optionalOutput returns the entry that a built-in node's output is bound to, or one that nobody reads.
func optionalOutput(s *Setup, port string) *entry {
	if e := s.binding(port).entry; e != nil {
		return e
	}
	return &entry{}
}

// loop is LoopInt and its like: one item on each tick.
type loop struct {
	plain
	queue   list
	value   *entry
	ifEmpty statusPort
}

func (l *loop) tick(n *node) Status {
	if !n.running {
		l.queue.rewind(n)
	}
	child := n.children[0]
	if !child.running {
		if l.queue.next == len(l.queue.items) {
			return n.answer(l.ifEmpty.read(n))
		}
		l.value.Store(l.queue.items[l.queue.next])
		l.queue.next++
	}
	if child.tick() == Failure {
		return n.answer(Failure)
	}
	return n.answer(Running)
}

// forEach is a Sequence of its child, once for each item.
type forEach struct {
	list
	item, index *entry
	resume      PortReader[bool]
	interrupted bool
}

func newForEach(s *Setup) behavior {
	return &forEach{
		list: newList(s, "items", TypeAny), item: optionalOutput(s, "item"), index: optionalOutput(s, "index"),
		resume: Reader[bool](s, "resume"),
	}
}

func (f *forEach) tick(n *node) Status {
	if !n.running {
		if !f.interrupted || !need(n, f.resume) || !need(n, f.reader).Equal(f.from) {
			f.rewind(n)
		}
		f.interrupted = false
	}
	child := n.children[0]
	for f.next < len(f.items) {
		fresh := !child.running
		if fresh {
			f.item.Store(f.items[f.next])
			f.index.Store(Int(int64(f.next)))
		}
		if s := child.tick(); s == Running || s == Failure {
			return n.answer(s)
		}
		if f.next++; f.next < len(f.items) && (fresh || !child.mayRepeat()) {
			return n.yield()
		}
	}
	return n.answer(Success)
}

func (f *forEach) halted(*node) { f.interrupted = true }

func (f *forEach) explain(n *node) string {
	if n.last != Failure {
		return ""
	}
	return fmt.Sprintf("item %d of %d failed", f.next+1, len(f.items))
}
