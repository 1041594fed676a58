package expr

import (
	"fmt"
	"regexp"
	"regexp/syntax"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

const maxComputedPatternBytes = 1024

// pattern is a regular expression and its size, which bounds its work for each byte.
type pattern struct {
	*regexp.Regexp
	instructions int
}

func compilePattern(source string) (pattern, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return pattern{}, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return pattern{}, err
	}
	compiled, err := regexp.Compile(source)
	return pattern{compiled, len(program.Inst)}, err
}

// matcher implements matches(), compiling the pattern once if it is a literal.
func matcher(argument interpreter.InterpretableV2) (ownFunction, error) {
	if constant, ok := argument.(interpreter.InterpretableConst); ok {
		compiled, err := compilePattern(fmt.Sprint(constant.Value()))
		return compiled.match, err
	}
	return matchComputed, nil
}

func matchComputed(e *evaluation, subject, source ref.Val) ref.Val {
	text, ok := source.(types.String)
	if !ok || len(text) > maxComputedPatternBytes {
		return types.NewErr("a computed pattern must be a string of at most %d bytes", maxComputedPatternBytes)
	}
	e.spend(500 * len(text))
	compiled, err := compilePattern(string(text))
	if err != nil {
		return types.WrapErr(err)
	}
	e.spend(10 * compiled.instructions)
	return compiled.match(e, subject, source)
}

func (p pattern) match(e *evaluation, subject, source ref.Val) ref.Val {
	text, ok := subject.(types.String)
	if !ok {
		return misapplied("matches", subject, source)
	}
	e.spendTimes(1+len(text)/searchedPerUnit, p.instructions)
	return types.Bool(p.MatchString(string(text)))
}
