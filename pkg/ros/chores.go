package ros

import "time"

// choreSlice is how long chores may keep the loop before its timers get their turn.
const choreSlice = 200 * time.Microsecond

// Chores does long work on a Loop in small pieces, such as making hundreds of
// subscriptions, so that what is due meanwhile is not held up. On a virtual loop,
// where work takes no time, every chore is done at once. Use it only on the Loop.
type Chores struct {
	loop    *Loop
	waiting []func()
	// spent is the time taken since the loop last had a turn, after which resume fires.
	spent  time.Duration
	resume *Timer
}

// NewChores returns an empty queue of chores.
func (l *Loop) NewChores() *Chores {
	c := &Chores{loop: l}
	c.resume = l.NewTimer(func() {
		for c.spent = 0; len(c.waiting) > 0 && c.spent < choreSlice; {
			c.runNext()
		}
	})
	return c
}

// Do does the chore now if there is time, or else after those that wait. A chore must not call Do.
func (c *Chores) Do(chore func()) {
	if c.waiting = append(c.waiting, chore); len(c.waiting) == 1 && c.spent < choreSlice {
		c.runNext()
	}
}

// Finish does all that waits, however long it takes.
func (c *Chores) Finish() {
	for len(c.waiting) > 0 {
		c.runNext()
	}
}

func (c *Chores) runNext() {
	chore, start := c.waiting[0], c.loop.Now()
	c.waiting[0], c.waiting = nil, c.waiting[1:]
	chore()
	if c.spent += c.loop.Now() - start; c.spent > 0 {
		c.resume.After(0)
	}
}
