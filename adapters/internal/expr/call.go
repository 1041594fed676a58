package expr

import (
	"slices"

	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// call replaces CEL's own node for a function call, to charge for the work
// before it is done and to keep numbers exact on the way in and out.
type call struct {
	id   int64
	name string
	args []interpreter.InterpretableV2
	// own is tried first, and library when that gives nil. Either may be absent.
	own     ownFunction
	library *functions.Overload
	cost    costFunction
	// integers says that the library wants this function's numbers as ints.
	integers bool
}

var takesIntegers = []string{
	"charAt", "indexOf", "lastIndexOf", "substring", "split", "replace",
	"slice", "flatten", "lists.range", "timestamp",
}

func (l *language) decorator(numbers map[int64]*number) interpreter.InterpretableDecoratorV2 {
	return func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		switch node := node.(type) {
		case interpreter.InterpretableConst:
			if exact, ok := numbers[node.ID()]; ok {
				return interpreter.NewConstValue(node.ID(), exact), nil
			}
		case interpreter.InterpretableCall:
			// This one must see its argument's error, and does no work.
			if node.Function() != operators.NotStrictlyFalse {
				return l.newCall(node)
			}
		}
		return node, nil
	}
}

func (l *language) newCall(node interpreter.InterpretableCall) (*call, error) {
	name := node.Function()
	c := &call{
		id: node.ID(), name: name, args: node.Args(),
		own: ownFunctions[name], library: l.library[name],
		cost: costOf(name), integers: slices.Contains(takesIntegers, name),
	}
	var err error
	if name == "matches" {
		c.own, err = matcher(c.args[1])
	}
	return c, err
}

func (c *call) ID() int64 { return c.id }

func (c *call) Eval(activation interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(activation, c.Exec)
}

// operands are a call's arguments, padded with nil. No function takes more.
type operands [4]ref.Val

func (c *call) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	var args operands
	for i, arg := range c.args {
		if args[i] = arg.Exec(frame); types.IsError(args[i]) {
			return args[i]
		}
	}
	found, _ := frame.ResolveName(evaluationName)
	e := found.(*evaluation)
	if c.own != nil {
		if result := c.own(e, args[0], args[1]); result != nil {
			return result
		}
	}
	c.cost(e, args)
	return values.NativeToValue(c.callLibrary(args))
}

func (c *call) callLibrary(args operands) ref.Val {
	count := len(c.args)
	for i, arg := range args[:count] {
		if exact, ok := arg.(*number); ok && c.integers {
			if args[i] = exact.integer(); types.IsError(args[i]) {
				return args[i]
			}
		}
	}
	switch binding := c.library; {
	case binding == nil, binding.OperandTrait != 0 && !args[0].Type().HasTrait(binding.OperandTrait):
	case count == 1 && binding.Unary != nil:
		return binding.Unary(args[0])
	case count == 2 && binding.Binary != nil:
		return c.explained(binding.Binary(args[0], args[1]), args)
	case binding.Function != nil:
		return c.explained(binding.Function(slices.Clone(args[:count])...), args)
	}
	return misapplied(c.name, args[:count]...)
}

// explained names the types, where the library would only say that they are wrong.
func (c *call) explained(result ref.Val, args operands) ref.Val {
	if err, ok := result.(*types.Err); ok && err.String() == "no such overload" {
		return misapplied(c.name, args[:len(c.args)]...)
	}
	return result
}
