package scenario

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/bt-executor/bt_executor/config"
	"github.com/bt-executor/bt_executor/internal/suggest"
	"github.com/bt-executor/bt_executor/pkg/bt"
	"github.com/bt-executor/bt_executor/pkg/ros"
	"github.com/bt-executor/bt_executor/pkg/ros/msgdef"
	"github.com/bt-executor/bt_executor/pkg/rosleaves"
)

const executorName = "/bt_executor"

// role is what a ROS name is to the tree.
type role string

const (
	inputTopic  role = "input topic"
	outputTopic role = "published topic"
	service     role = "service"
	rosAction   role = "action"
)

// endpoint is a ROS name in its absolute form, with its role.
type endpoint struct {
	role role
	name string
}

// catalog knows the type of each name in the leaves files.
type catalog struct {
	// leaves checks the files in full, which few scenarios need before they run.
	leaves    func() (*rosleaves.Leaves, error)
	types     ros.Types
	typeNames map[endpoint]string
}

func newCatalog(nodes *bt.Registry, leaves, interfaces []string) (*catalog, error) {
	declared, err := rosleaves.LoadConfig(leaves...)
	if err != nil {
		return nil, err
	}
	c := &catalog{types: msgdef.New(interfaces...), typeNames: map[endpoint]string{}}
	c.leaves = sync.OnceValues(func() (*rosleaves.Leaves, error) {
		return rosleaves.New(declared, cmp.Or(nodes, bt.NewRegistry()), c.types)
	})
	roles := map[rosleaves.EndpointKind]role{
		rosleaves.SubscribedTopic: inputTopic, rosleaves.PublishedTopic: outputTopic, rosleaves.Service: service, rosleaves.Action: rosAction,
	}
	for _, e := range declared.Endpoints() {
		if e.Name != "" {
			c.typeNames[endpoint{roles[e.Kind], absolute(e.Name)}] = e.Type
		}
	}
	return c, nil
}

func isBuiltIn(leavesFile string) bool {
	_, err := fs.Stat(config.Files, leavesFile)
	return err == nil
}

func (c *catalog) clone() *catalog { return &catalog{c.leaves, c.types, maps.Clone(c.typeNames)} }

// names returns the sorted names that have one of the roles.
func (c *catalog) names(roles ...role) []string {
	var names []string
	for e := range c.typeNames {
		if slices.Contains(roles, e.role) {
			names = append(names, e.name)
		}
	}
	slices.Sort(names)
	return names
}

// absolute resolves a name for the executor, which has no namespace here.
func absolute(name string) string {
	if private, ok := strings.CutPrefix(name, "~"); ok {
		return executorName + private
	}
	return "/" + strings.TrimPrefix(name, "/")
}

// endpoint looks up the name in n. A step gives the type of a name that only a
// port supplies; that the tree really uses the name is then checked by the run.
func (c *compiler) endpoint(n, typeNode *yaml.Node, roles ...role) (e endpoint, typeName string) {
	name, given := absolute(c.text(n)), c.text(typeNode)
	for _, r := range roles {
		if typeName = c.catalog.typeNames[endpoint{r, name}]; typeName == "" {
			continue
		}
		if given != "" && given != typeName {
			c.errorf(typeNode, "%s has the type %s, not %s", n.Value, typeName, given)
		}
		return endpoint{r, name}, typeName
	}
	e = endpoint{roles[0], name}
	if given == "" {
		what := string(roles[0])
		if len(roles) > 1 {
			what += " or " + string(roles[1])
		}
		names := c.catalog.names(roles...)
		for i := range names {
			names[i] = names[i][1:]
		}
		c.errorf(n, "the leaves files have no %s named %q%s", what, n.Value, cmp.Or(suggest.DidYouMean(name[1:], names),
			"; they have "+listed(names)+". If a port gives the name, add \"type\" to this step"))
		return e, ""
	}
	if strings.Contains(given, "/srv/") && slices.Contains(roles, service) {
		e.role = service
	}
	c.catalog.typeNames[e] = given
	c.claim(n, func(w *world) string {
		if w.opened[name] || w.anyAttribute(func(value string) bool { return absolute(value) == name }) {
			return ""
		}
		return "nothing in the tree uses " + n.Value
	})
	return e, given
}

// interfaceTypes are the messages of a topic, service or action. They are nil
// if the interface was not found.
type interfaceTypes struct {
	// sent is what the tree sends or, on its inputs, receives.
	sent, reply, feedback *ros.MessageType
}

func (c *compiler) interfaceTypes(at *yaml.Node, e endpoint, typeName string) interfaceTypes {
	if typeName == "" {
		return interfaceTypes{}
	}
	types, err := c.catalog.find(e.role, typeName)
	if err != nil {
		c.errorf(at, "%v (name the folder that defines it under \"interfaces\")", err)
	}
	return types
}

func (c *catalog) find(r role, typeName string) (interfaceTypes, error) {
	switch r {
	case rosAction:
		t, err := ros.FindAction(c.types, typeName)
		if err != nil {
			return interfaceTypes{}, err
		}
		return interfaceTypes{t.Goal, t.Result, t.Feedback}, nil
	case service:
		t, err := c.types.Service(typeName)
		if err != nil {
			return interfaceTypes{}, err
		}
		return interfaceTypes{sent: t.Request, reply: t.Response}, nil
	default:
		t, err := c.types.Message(typeName)
		return interfaceTypes{sent: t}, err
	}
}

// spy is the executor's transport. It notes the names that are opened on it,
// and gives a server to each client whose name only a port knew.
type spy struct {
	ros.Transport
	world *world
}

func (s spy) Publisher(topic string, t *ros.MessageType, qos ros.QoS) (ros.Publisher, error) {
	s.world.opened[absolute(topic)] = true
	return s.Transport.Publisher(topic, t, qos)
}

func (s spy) Subscribe(subscription ros.Subscription) (ros.Closer, error) {
	s.world.opened[absolute(subscription.Topic)] = true
	return s.Transport.Subscribe(subscription)
}

func (s spy) Client(name string, t *ros.ServiceType) (ros.Client, error) {
	e, typeName := endpoint{service, absolute(name)}, t.Name
	if actionName, ok := strings.CutSuffix(e.name, "/_action/send_goal"); ok {
		e, typeName = endpoint{rosAction, actionName}, strings.TrimSuffix(t.Name, "_SendGoal")
	}
	if !strings.Contains(e.name, "/_action/") {
		s.world.opened[e.name] = true
		if err := s.world.openServer(e, typeName); err != nil {
			return nil, err
		}
	}
	return s.Transport.Client(name, t)
}
