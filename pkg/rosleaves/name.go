package rosleaves

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/formula"
	"github.com/bt-executor/bt_executor/pkg/rosleaves/internal/spec"
)

var (
	portInName = regexp.MustCompile(`\{[^{}]*\}`)
	rosName    = regexp.MustCompile(`^(~/|/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$`)
)

// graphName is the name of a topic, service or action, in which {port} stands for a port's value.
type graphName struct {
	text  string
	ports []string
}

func (k *checker) graphName(key string, written spec.Text) graphName {
	name := graphName{text: written.Value}
	if !k.require(written.Pos, key) {
		return name
	}
	_, err := fillName(name.text, func(port string) (string, error) {
		if k.findPort(port) == nil {
			var ports []string
			for _, p := range k.ports {
				ports = append(ports, p.Name)
			}
			return "", fmt.Errorf("{%s} is not a port of this entry%s", port, suggest.DidYouMean(port, ports))
		}
		name.ports, k.mentioned[port] = append(name.ports, port), true
		return "port", nil
	})
	if err != nil {
		k.fail(written.Pos, key, "%w", err)
	}
	return name
}

// fillName puts the ports' values into a name, and checks the result.
func fillName(template string, value func(port string) (string, error)) (name string, err error) {
	name = portInName.ReplaceAllStringFunc(template, func(reference string) string {
		text, problem := value(reference[1 : len(reference)-1])
		if problem != nil {
			err = problem
		}
		return text
	})
	if err == nil && !rosName.MatchString(name) {
		err = fmt.Errorf("%q is not a ROS name, which has letters, digits and _ between single slashes", name)
	}
	if err != nil {
		return "", err
	}
	return name, nil
}

// defaultName puts the ports' defaults into a name. It is empty if one has none.
func defaultName(template string, ports spec.Map[spec.Port]) string {
	name, _ := fillName(template, func(port string) (string, error) {
		if p := ports.Get(port); p != nil && p.Value.Default.Text != "" && !isKey(p.Value.Default.Text) {
			return p.Value.Default.Text, nil
		}
		return "", bt.ErrUnset
	})
	return name
}

func (n graphName) resolve(env *formula.Env) (string, error) {
	if len(n.ports) == 0 {
		return n.text, nil
	}
	return fillName(n.text, func(port string) (string, error) {
		if unknown, ok := env.Get(port).(formula.Unknown); ok {
			return "", fmt.Errorf("cannot tell the name %s: %s", n.text, unknown.Reason)
		}
		return fmt.Sprint(env.Get(port)), nil
	})
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

// link is a leaf's hold on a topic, service or action. It is made when the
// mission connects or, if the name comes from the blackboard, when it is needed.
type link[T any] struct {
	name  graphName
	open  func(name string) (T, error)
	close func(T)

	openName string
	handle   T
}

// attach ties the link to a leaf's mission. It fails for a fixed name that is no ROS name.
func (k *link[T]) attach(l *leaf, env *formula.Env, isFixed func(port string) bool) error {
	l.mission.onClose = append(l.mission.onClose, k.release)
	if !all(k.name.ports, isFixed) {
		return nil
	}
	l.onConnect(func() error {
		_, err := k.get(env)
		return err
	})
	_, err := k.name.resolve(env)
	return err
}

func (k *link[T]) get(env *formula.Env) (none T, _ error) {
	name, err := k.name.resolve(env)
	if err != nil {
		return none, err
	}
	if name != k.openName {
		handle, err := k.open(name)
		if err != nil {
			return none, err
		}
		k.release()
		k.openName, k.handle = name, handle
	}
	return k.handle, nil
}

func (k *link[T]) release() {
	if k.openName != "" {
		k.close(k.handle)
		k.openName = ""
	}
}
