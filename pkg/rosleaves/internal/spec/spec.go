// Package spec reads leaves files: it merges them, decodes them with the file
// and line of every value, and describes their form as a JSON Schema. It knows
// nothing of interface types or expressions.
package spec

// File is what a list of leaves files adds up to.
type File struct {
	Inputs     Map[Input]     `yaml:"inputs" doc:"Latest values from topics and TF, for conditions, scripts and ports."`
	Conditions Map[Condition] `yaml:"conditions" doc:"Leaves that answer at once, from an expression."`
	Actions    Map[Action]    `yaml:"actions" doc:"Leaves that send a goal, and cancel it when halted."`
	Services   Map[Service]   `yaml:"services" doc:"Leaves that call a service."`
	Publishers Map[Publisher] `yaml:"publishers" doc:"Leaves that publish a message."`
	Cancels    Map[Cancel]    `yaml:"cancels" doc:"Leaves that cancel all goals of an action, whoever sent them."`

	Aliases      Map[Alias] `yaml:"aliases" doc:"Other names for nodes that exist."`
	Places       Map[Data]  `yaml:"places" doc:"Named poses: x;y;yaw, or a map with x, y, yaw and frame."`
	Routes       Map[Data]  `yaml:"routes" doc:"Named lists of places and poses."`
	Constants    Map[Data]  `yaml:"constants" doc:"Named values for scripts, ports and expressions."`
	Blackboard   Map[Data]  `yaml:"blackboard" doc:"Entries that every tree starts with."`
	DefaultFrame Text       `yaml:"default_frame" doc:"The frame of a pose that names none."`
}

// Topic is a topic that is read.
type Topic struct {
	Topic  Text     `yaml:"topic" doc:"The topic to read. Its latest message is msg."`
	Type   Text     `yaml:"type" doc:"The message type, such as std_msgs/msg/Bool."`
	MaxAge Duration `yaml:"max_age" doc:"How long a message counts after it was received."`
	QoS    QoS      `yaml:"qos" doc:"Overrides the QoS, which otherwise follows the publishers."`
}

// QoS is the part of a profile that a file sets.
type QoS struct {
	Reliability Text `yaml:"reliability" enum:"reliable,best_effort"`
	Durability  Text `yaml:"durability" enum:"volatile,transient_local"`
	Depth       int  `yaml:"depth" doc:"How many messages are queued."`
}

// Input is a named value that follows a topic, a transform or other inputs.
type Input struct {
	Description Text `yaml:"description"`
	Topic
	SameTopicAs Text       `yaml:"same_topic_as" doc:"Another input, whose topic, type, max_age and qos this one takes."`
	TF          Transform  `yaml:"tf" doc:"A transform to look up. msg is the child's PoseStamped in the parent."`
	Value       Expression `yaml:"value" doc:"The value, from msg or, with no topic or tf, from other inputs."`
	Valid       Expression `yaml:"valid" doc:"The input is unknown unless this holds. It may read value."`
	WrongScale  Expression `yaml:"wrong_scale" doc:"Once this holds of a value that is not valid, the input stays unknown until the node restarts."`
	Hint        Text       `yaml:"hint" doc:"Advice for the log, when valid does not hold."`
	Initial     Data       `yaml:"initial" doc:"The value until the first message."`
}

// Transform names two TF frames.
type Transform struct {
	Parent Text `yaml:"parent"`
	Child  Text `yaml:"child"`
}

// Leaf is what all kinds of leaves have.
type Leaf struct {
	Description Text      `yaml:"description" doc:"Shown by editors."`
	Ports       Map[Port] `yaml:"ports" doc:"The leaf's input ports."`
}

// Port is an input port.
type Port struct {
	Type        Text `yaml:"type" short:"" doc:"bool, int, float, string, duration, pose, one of these with an s for a list, any, or a message type."`
	Default     Data `yaml:"default" doc:"The value when the tree gives none. It may be a {key}."`
	Optional    bool `yaml:"optional" doc:"The port may be left out, or name a key that is not set."`
	Description Text `yaml:"description"`
}

// Condition is a leaf that answers from an expression.
type Condition struct {
	Leaf
	Topic
	When        Expression      `yaml:"when" doc:"The leaf succeeds while this holds."`
	Recover     Expression      `yaml:"recover" doc:"Once when was false, this must hold too before the leaf succeeds again."`
	WhenUnknown Text            `yaml:"when_unknown" enum:"success,failure" doc:"The answer when it depends on an unknown input."`
	Debounce    Duration        `yaml:"debounce" doc:"How long a new answer must last before it is given."`
	Outputs     Map[Expression] `yaml:"outputs" doc:"Output ports, written when the leaf succeeds."`
}

// Action is a leaf that sends a goal.
type Action struct {
	Leaf
	Action          Text            `yaml:"action" doc:"The action's name. {port} stands for a port's value."`
	Type            Text            `yaml:"type" doc:"The action type, such as nav2_msgs/action/Spin."`
	Group           Text            `yaml:"group" doc:"Actions that move the same thing. A group has one goal at a time."`
	Goal            Fields          `yaml:"goal" doc:"Expressions by field path."`
	Success         Expression      `yaml:"success" doc:"A test of result, for a goal that the server says succeeded. By default, its field success if it has one."`
	Outputs         Map[Expression] `yaml:"outputs" doc:"Output ports, from feedback or result."`
	UpdateGoal      bool            `yaml:"update_goal" doc:"Send a new goal, with no cancel, when its fields change."`
	Unrepeatable    bool            `yaml:"unrepeatable" doc:"Fail after a pause, since the goal must not be sent twice."`
	OnHalt          Steps           `yaml:"on_halt" doc:"Publishers and services that make the hardware safe."`
	ServerTimeout   Duration        `yaml:"server_timeout" doc:"How long to wait for the server, and for its acceptance."`
	FeedbackTimeout Duration        `yaml:"feedback_timeout" doc:"Cancel and fail after this long without feedback."`
}

// Service is a leaf that calls a service.
type Service struct {
	Leaf
	Service Text            `yaml:"service" doc:"The service's name. {port} stands for a port's value."`
	Type    Text            `yaml:"type" doc:"The service type, such as std_srvs/srv/Trigger."`
	Request Fields          `yaml:"request" doc:"Expressions by field path."`
	Success Expression      `yaml:"success" doc:"A test of response. By default, its field success if it has one."`
	Outputs Map[Expression] `yaml:"outputs" doc:"Output ports, from response."`
	Timeout Duration        `yaml:"timeout" doc:"How long to wait for the server, and then for its response."`
}

// Publisher is a leaf that publishes a message.
type Publisher struct {
	Leaf
	Topic   Text   `yaml:"topic" doc:"The topic's name. {port} stands for a port's value."`
	Type    Text   `yaml:"type" doc:"The message type, such as std_msgs/msg/String."`
	Message Fields `yaml:"message" doc:"Expressions by field path."`
	QoS     QoS    `yaml:"qos" doc:"Reliable and volatile unless set."`
}

// Cancel is a leaf that cancels all goals of an action.
type Cancel struct {
	Leaf
	Action Text `yaml:"action" doc:"The action's name. {port} stands for a port's value."`
	Type   Text `yaml:"type" doc:"The action type."`
}

// Alias gives a node another name.
type Alias struct {
	Node     Text      `yaml:"node" short:"" doc:"The node's own name."`
	Ports    Map[Text] `yaml:"ports" doc:"The node's own port names, by their new names."`
	Defaults Map[Data] `yaml:"defaults" doc:"Values for the ports that a tree leaves out."`
}
