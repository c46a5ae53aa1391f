package scenario

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bt-executor/bt_executor/internal/monitor"
)

// shownLines is how much of the timeline a failure shows.
const shownLines = 30

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// Explain returns a failure with the timeline that led there, and leaves a
// recording of the run in dir, unless that is empty.
func (r Result) Explain(dir string) string {
	if len(r.Events) == 0 {
		return r.Err.Error()
	}
	lines := r.Timeline()
	if earlier := len(lines) - shownLines; earlier > 1 {
		lines = append([]string{fmt.Sprintf("(%d earlier lines)", earlier)}, lines[earlier:]...)
	}
	text := fmt.Sprintf("%v\n\n%s\n%8.3fs  the scenario failed", r.Err, strings.Join(lines, "\n"), r.Elapsed.Seconds())
	if dir == "" {
		return text
	}
	path := filepath.Join(dir, r.Scenario.recordingName())
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		err = monitor.WriteRecording(path, r.Events)
	}
	if err != nil {
		return fmt.Sprintf("%s\n\nThere is no recording: %v", text, err)
	}
	return text + "\n\nRecording, for bt_executor replay: " + path
}

// ForgetFailure removes the recording that an earlier failure of the scenario left in dir.
func (r Result) ForgetFailure(dir string) {
	if dir != "" {
		_ = os.Remove(filepath.Join(dir, r.Scenario.recordingName())) // usually there is none
	}
}

// Timeline returns the events that a person cares about, a line each.
func (r Result) Timeline() []string {
	var text bytes.Buffer
	printer := monitor.NewTimeline(&text, monitor.TimelineOptions{})
	for _, event := range r.Events {
		printer.Observe(event)
	}
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

// recordingName is the same from run to run, and differs between scenarios.
func (s *Scenario) recordingName() string {
	hash := fnv.New32a()
	fmt.Fprint(hash, s.File, s.Line, s.Name)
	words := strings.Trim(unsafeInFileName.ReplaceAllString(strings.ToLower(s.Name), "-"), "-")
	return fmt.Sprintf("%.60s.jsonl", fmt.Sprintf("%08x-%s", hash.Sum32(), words))
}

// JUnit collects results for a CI server. The zero value is empty.
type JUnit struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newJUnitProblem(text string) *junitProblem {
	if text == "" {
		return nil
	}
	first, _, _ := strings.Cut(text, "\n")
	return &junitProblem{first, text}
}

// Add takes in a scenario that ran. The failure is empty if it passed.
func (j *JUnit) Add(s *Scenario, failure string) {
	j.add(junitCase{Name: s.Name, Class: s.File, File: s.File, Line: s.Line, Failure: newJUnitProblem(failure)})
}

// AddError takes in a file that could not be run.
func (j *JUnit) AddError(file string, err error) {
	j.add(junitCase{Name: "load", Class: file, File: file, Error: newJUnitProblem(err.Error())})
}

func (j *JUnit) add(c junitCase) {
	if len(j.Suites) == 0 || j.Suites[len(j.Suites)-1].Name != c.File {
		j.Suites = append(j.Suites, &junitSuite{Name: c.File})
	}
	suite := j.Suites[len(j.Suites)-1]
	suite.Cases = append(suite.Cases, c)
	for _, counts := range []*junitCounts{&j.junitCounts, &suite.junitCounts} {
		counts.Tests++
		if c.Failure != nil {
			counts.Failures++
		}
		if c.Error != nil {
			counts.Errors++
		}
	}
}

// Write writes the report as JUnit XML.
func (j *JUnit) Write(out io.Writer) error {
	data, err := xml.MarshalIndent(j, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, data)
	}
	return err
}
