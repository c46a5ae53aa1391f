package monitor

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/bt-executor/bt_executor/internal/monitor/monitortest"
	"github.com/bt-executor/bt_executor/pkg/journal"
)

// page is a tab of headless Chromium. An error on its console fails the test.
type page struct {
	testing.TB
	ctx context.Context
}

func openPage(t testing.TB, url string) *page {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium on PATH, and no -short")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WindowSize(1440, 900),
		chromedp.WSURLReadTimeout(2*time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopTimer := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	p := &page{t, ctx}
	p.do()

	console, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range console {
			// Tests stop servers on purpose.
			if text := fmt.Sprintf("%+v", message); err == nil && !strings.Contains(text, "net::ERR_") {
				t.Errorf("console: %s", text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopTimer()
		<-heard
	})
	p.do(chromedp.Navigate(url))
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func (p *page) evaluate[T any](format string, args ...any) T {
	p.Helper()
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatal(err)
	}
	return result
}

// sees waits until the element with the id holds the text.
func (p *page) sees(id, text string) {
	p.Helper()
	got := p.evaluate[string](`(async () => {
		const shown = () => document.getElementById(%q).textContent;
		for (const end = Date.now() + 30000; !shown().includes(%q) && Date.now() < end;) await new Promise(requestAnimationFrame);
		return shown();
	})()`, id, text)
	if !strings.Contains(got, text) {
		p.Fatalf("#%s shows %q, without %q", id, got, text)
	}
}

// find selects a node as a user would.
func (p *page) find(name string) {
	p.Helper()
	p.evaluate[bool](`document.getElementById("search").select(), true`)
	p.do(chromedp.Focus("#search"), chromedp.KeyEvent(name+"\r"))
}

// clickNode clicks where the canvas's tooltip names the node, once the drawing has come to rest.
func (p *page) clickNode(name string) {
	p.Helper()
	at := p.evaluate[[]float64](`(async () => {
		const canvas = document.getElementById('tree');
		const box = canvas.getBoundingClientRect();
		const locate = () => {
			for (let clientX = box.left; clientX < box.right; clientX += 40) {
				for (let clientY = box.top; clientY < box.bottom; clientY += 12) {
					canvas.dispatchEvent(new PointerEvent('pointermove', { clientX, clientY }));
					if (canvas.title === %q) return [clientX, clientY];
				}
			}
		};
		for (let last; ; await new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame))) {
			const at = locate();
			if (at && String(at) === String(last)) return at;
			last = at;
		}
	})()`, name)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// clickEvent clicks the first line of the timeline that holds the text.
func (p *page) clickEvent(text string) {
	p.Helper()
	p.sees("timeline", text)
	p.evaluate[bool](`[...document.querySelectorAll('.event')].find((row) => row.textContent.includes(%q)).click(), true`, text)
}

// drawsSomething waits for paint on the canvas.
func (p *page) drawsSomething() {
	p.Helper()
	if !p.evaluate[bool](`new Promise(requestAnimationFrame).then(() => {
		const canvas = document.getElementById('tree');
		return canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
	})`) {
		p.Error("the canvas is blank")
	}
}

func TestPageKeepsMarkupAsTextAndSurvivesSwapsAndRestarts(t *testing.T) {
	const markup = `<img src=x onerror="document.title='ran'"></script><b>&amp;`
	tree := monitortest.Flat(2)
	tree.ID, tree.File = markup, markup
	tree.Nodes[1].Name, tree.Nodes[1].Attributes = "Odd"+markup, map[string]string{markup: markup}
	snapshot := journal.Snapshot{
		Inputs:     []journal.Input{{Name: markup, Value: math.NaN(), Heard: true}},
		Blackboard: []journal.Entry{{Key: markup, Value: map[string]any{markup: make([]any, 10000)}}},
		Problems:   []journal.Problem{{Level: journal.Error, Subject: markup, Reason: markup}},
	}
	m := startOn(t, Config{Address: "127.0.0.1:0"}, snapshot)
	p := openPage(t, m.URL())
	p.sees("connection", "Live")
	failure := monitortest.Change(tree, 1, "FAILURE", markup)
	failure.Level = journal.Info
	for _, event := range monitortest.At(0, monitortest.Load(tree), failure,
		journal.Event{Kind: journal.KindGoal, Leaf: markup, Status: journal.GoalSent}) {
		m.Observe(event)
	}
	p.clickEvent("Odd" + markup + " failed")
	for _, id := range []string{"tree-name", "timeline", "inspector", "problems", "goals", "inputs", "blackboard"} {
		p.sees(id, markup)
	}
	p.sees("inputs", "NaN")
	p.sees("blackboard", "[10000 items]")
	if p.evaluate[bool](`document.title === 'ran' || document.querySelectorAll('img, b').length !== 1`) {
		t.Error("a name became markup")
	}

	m.Observe(monitortest.Load(monitortest.Flat(2000)))
	p.sees("figures", "2000 nodes")
	p.find("Check1999")
	p.sees("inspector", "not ticked yet")
	p.drawsSomething()

	m.Close()
	p.sees("connection", "Disconnected")
	next := startOn(t, Config{Address: strings.TrimPrefix(m.URL(), "http://")}, snapshot)
	next.Observe(monitortest.Load(monitortest.Flat(7)))
	p.sees("figures", "7 nodes")
	p.sees("connection", "Live")
}

// BenchmarkPageFrame zooms a tree of 2,000 nodes in and out while a tenth of them
// change ten times a second, and reports the time from frame to frame.
func BenchmarkPageFrame(b *testing.B) {
	tree := monitortest.Flat(2000)
	m := startOn(b, Config{Address: "127.0.0.1:0"}, journal.Snapshot{})
	m.Observe(monitortest.Load(tree))
	go func() {
		for n := 0; b.Context().Err() == nil; n++ {
			m.Observe(monitortest.Flip(tree, n))
			if n%200 == 0 {
				time.Sleep(100 * time.Millisecond)
			}
		}
	}()
	p := openPage(b, m.URL())
	p.sees("figures", "2000 nodes")
	for _, view := range []struct{ name, keys string }{{"whole", "0"}, {"smallest-text", "0++++++"}, {"readable", "0+++++++++"}} {
		b.Run(view.name, func(b *testing.B) {
			p.do(chromedp.KeyEvent(view.keys))
			var frames []float64
			for b.Loop() {
				frames = append(frames, p.evaluate[[]float64](`(async () => {
					const frames = [];
					for (let last = await new Promise(requestAnimationFrame); frames.length < 60;) {
						const deltaY = frames.length %% 2 ? 5 : -5;
						document.getElementById('tree').dispatchEvent(new WheelEvent('wheel', { deltaY, clientX: 500, clientY: 400 }));
						const now = await new Promise(requestAnimationFrame);
						frames.push(now - last);
						last = now;
					}
					return frames;
				})()`)...)
			}
			slices.Sort(frames)
			b.ReportMetric(frames[len(frames)/2], "median-ms/frame")
			b.ReportMetric(frames[len(frames)*95/100], "p95-ms/frame")
		})
	}
}
