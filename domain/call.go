package domain

import "cmp"

// Call is a request to run a tool, as any door hands it to the kernel.
type Call struct {
	Principal Principal
	// Phase is set by NewEvaluation alone.
	Phase Phase
	Tool  string
	// Version, when set, must be the tool's.
	Version   string
	Arguments Arguments
	// Key makes resubmissions one transaction. The tool's own key outranks it.
	Key     string
	Session string
	// Retry gives a blocked transaction a new attempt.
	Retry bool
	// Permit and Grant name the ones to run under. Otherwise any that covers the call will do.
	Permit, Grant string
	Context       CallContext
	Trace         Trace
}

// Check holds the call to Writ's limits.
func (c *Call) Check() error {
	if c.Tool == "" {
		return Errorf(ErrInvalid, "tool is required")
	}
	if c.Arguments.raw == nil {
		return Errorf(ErrInvalid, "arguments must come from ParseArguments")
	}
	if c.Phase != "" && (!c.Phase.JudgesContent() || c.Tool != c.Phase.tool()) {
		return Errorf(ErrInvalid, "a call with a phase must come from NewEvaluation")
	}
	return cmp.Or(
		checkText("permit", c.Permit, maxNameBytes),
		checkText("grant", c.Grant, maxNameBytes),
		checkText("tool", c.Tool, maxNameBytes),
		checkText("version", c.Version, maxNameBytes),
		checkText("key", c.Key, maxNameBytes),
		checkText("session", c.Session, maxNameBytes),
		c.Context.check(),
	)
}

// JoinStream names the stream through which identical calls with no key find each other.
func (c *Call) JoinStream(namespace string) string {
	return hashedStream("join-", namespace, c.Principal.Name, c.Session, c.Tool, string(c.Arguments.digest))
}

// KeyBy computes a call's key with a tool's key expression.
func KeyBy(expression Expr[string], facts *Facts) (string, error) {
	key, err := expression.eval(facts)
	if err != nil {
		return "", Errorf(ErrInvalid, "the tool's key could not be computed: %v", err)
	}
	if key == "" {
		return "", Errorf(ErrInvalid, "the tool's key is empty")
	}
	return key, checkText("the tool's key", key, maxNameBytes)
}
