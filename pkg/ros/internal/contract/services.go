package contract

import (
	"fmt"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// The service under test is any with a string in both directions.
func (p *pair) serviceType() *ros.ServiceType {
	return Must(p.a.Types().Service("rcl_interfaces/srv/ListParameters"))
}

func question(text string) ros.Message { return ros.Message{"prefixes": []string{text}} }
func answer(text string) ros.Message {
	return ros.Message{"result": ros.Message{"names": []string{text}}}
}

// server, on b, holds each request until the test answers it.
type server struct {
	ros.Closer
	asked   []string
	replies []func(ros.Message)
}

func (p *pair) serve() *server {
	s := &server{}
	s.Closer = Must(p.b.Serve("ask", p.serviceType(), func(request ros.Message, reply func(ros.Message)) {
		s.asked, s.replies = append(s.asked, request["prefixes"].([]string)[0]), append(s.replies, reply)
	}))
	return s
}

func (s *server) answerAll() {
	for i, reply := range s.replies {
		reply(answer("re: " + s.asked[i]))
	}
}

// asker, on a, keeps each reply under its question.
type asker struct {
	ros.Client
	answers map[string]string
}

func (p *pair) connect() *asker {
	p.Helper()
	c := &asker{Must(p.a.Client("ask", p.serviceType())), map[string]string{}}
	p.await("the server", c.Available)
	p.settle()
	return c
}

func (c *asker) ask(text string) (forget func()) {
	return Must(c.Call(question(text), func(m ros.Message) {
		c.answers[text] += m["result"].(ros.Message)["names"].([]string)[0]
	}))
}

func calls(p *pair) {
	early := Must(p.a.Client("ask", p.serviceType()))
	p.equal("available with no server", early.Available(), false)
	early.Close()

	s := p.serve()
	c := p.connect()
	if _, err := c.Call(ros.Message{"depth": -1}, func(ros.Message) {}); err == nil {
		p.Error("a request that is out of range was sent")
	}
	var order []string
	want := map[string]string{}
	for i := range 50 {
		text := fmt.Sprint(i)
		c.ask(text)
		order, want[text] = append(order, text), "re: "+text
	}
	p.equal("requests handled inside Call", len(s.asked), 0)
	p.await("the requests", func() bool { return len(s.asked) == len(order) })
	p.equal("order", s.asked, order)
	s.answerAll()
	p.await("the replies", func() bool { return len(c.answers) == len(want) })
	p.equal("replies", c.answers, want)
}

func lateReplies(p *pair) {
	s := p.serve()
	old := p.connect()
	old.ask("closed")
	old.Close()
	c := p.connect()
	c.ask("forgotten")()
	forgetKept := c.ask("kept")
	p.await("the requests", func() bool { return len(s.asked) == 3 })
	s.answerAll()
	p.await("a reply", func() bool { return len(c.answers) > 0 })
	p.settle()
	forgetKept()
	p.equal("replies", c.answers, map[string]string{"kept": "re: kept"})
	p.equal("replies to the closed client", len(old.answers), 0)
	if _, err := old.Call(nil, func(ros.Message) {}); err == nil || old.Available() {
		p.Error("a closed client still works")
	}
}

// On DDS every client hears every reply, and must pick out its own.
func twoClients(p *pair) {
	s := p.serve()
	busy, quiet := p.connect(), p.connect()
	for i := range 40 {
		busy.ask(fmt.Sprint(i))
	}
	p.await("the first requests", func() bool { return len(s.asked) == 40 })
	quiet.ask("mine")
	p.await("the last request", func() bool { return len(s.asked) == 41 })
	s.answerAll()
	p.await("the replies", func() bool { return len(busy.answers) == 40 && len(quiet.answers) > 0 })
	p.equal("replies", quiet.answers, map[string]string{"mine": "re: mine"})
}

func closedService(p *pair) {
	s := p.serve()
	c := p.connect()
	c.ask("unanswered")
	p.await("the request", func() bool { return len(s.asked) == 1 })
	s.Close()
	s.Close()
	s.answerAll()
	p.await("the server to go", func() bool { return !c.Available() })
	c.ask("unheard")

	s = p.serve()
	p.await("the next server", c.Available)
	p.settle()
	c.ask("again")
	p.await("the next request", func() bool { return len(s.asked) > 0 })
	s.answerAll()
	p.await("a reply", func() bool { return len(c.answers) > 0 })
	p.equal("replies", c.answers, map[string]string{"again": "re: again"})
}

// A zero velocity, a cancel and a result are often the last things that a node sends.
func lastWords(p *pair) {
	velocity, stops := p.counter("velocity", ros.QoS{}), p.listen("velocity", ros.QoS{})
	p.matched("velocity", velocity, 1)
	cancels := p.serve()
	canceller := p.connect()

	var sendResult func(ros.Message)
	Must(p.a.Serve("result", p.serviceType(), func(_ ros.Message, reply func(ros.Message)) { sendResult = reply }))
	waiter, results := Must(p.b.Client("result", p.serviceType())), 0
	p.await("the result's server", waiter.Available)
	p.settle()
	Must(waiter.Call(nil, func(ros.Message) { results++ }))
	p.await("the request for the result", func() bool { return sendResult != nil })

	p.must(velocity.Publish(nil))
	canceller.ask("cancel")
	sendResult(nil)
	p.a.Close()
	p.await("the zero velocity", func() bool { return len(stops.heard) == 1 })
	p.await("the cancel", func() bool { return len(cancels.asked) == 1 })
	p.await("the result", func() bool { return results == 1 })
}
