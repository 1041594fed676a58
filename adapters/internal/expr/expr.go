// Package expr compiles CEL expressions over a call's facts.
//
// It departs from plain CEL in three ways. There is one kind of number, an exact
// decimal, which the type checker knows as int. Comparing values of different
// types is an error, also for equality. And every evaluation has a budget of work.
package expr

import (
	"errors"
	"fmt"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/writ-kernel/writ/domain"
)

const maxMessageBytes = 240

// Condition compiles an expression that is true or false.
func Condition(src string) (domain.Expr[bool], error) {
	const want = "true or false"
	program, err := compile(src, want, types.BoolKind)
	if err != nil {
		return nil, err
	}
	return func(facts *domain.Facts) (bool, error) {
		value, err := evaluate(program, facts)
		if err != nil {
			return false, err
		}
		holds, ok := value.(types.Bool)
		if !ok {
			return false, wrongResult(value.Type().TypeName(), want)
		}
		return bool(holds), nil
	}, nil
}

// Key compiles an expression that gives a string, or a number in its one spelling.
func Key(src string) (domain.Expr[string], error) {
	const want = "a string or a number"
	program, err := compile(src, want, types.StringKind, types.IntKind)
	if err != nil {
		return nil, err
	}
	return func(facts *domain.Facts) (string, error) {
		value, err := evaluate(program, facts)
		if err != nil {
			return "", err
		}
		switch value := value.(type) {
		case types.String:
			return string(value), nil
		case *number:
			return value.String(), nil
		default:
			return "", wrongResult(value.Type().TypeName(), want)
		}
	}, nil
}

func compile(src, want string, kinds ...types.Kind) (cel.Program, error) {
	lang, err := sharedLanguage()
	if err != nil {
		return nil, err
	}
	parsed, issues := lang.env.Parse(src)
	if issues.Err() != nil {
		return nil, firstIssue(src, issues)
	}
	numbers, err := rewrite(src, parsed.NativeRep())
	if err != nil {
		return nil, err
	}
	checked, issues := lang.env.Check(parsed)
	if issues.Err() != nil {
		return nil, firstIssue(src, issues)
	}
	if result := checked.OutputType(); result.Kind() != types.DynKind && !slices.Contains(kinds, result.Kind()) {
		return nil, wrongResult(inOurWords(result.String()), want)
	}
	return lang.env.Program(checked, cel.CustomDecoratorV2(lang.decorator(numbers)), cel.EvalOptions(cel.OptOptimize))
}

func evaluate(program cel.Program, facts *domain.Facts) (ref.Val, error) {
	value, _, err := program.Eval(&evaluation{facts: facts})
	if err != nil {
		return nil, errors.New(oneLine(err.Error()))
	}
	return value, nil
}

func wrongResult(got, want string) error {
	return fmt.Errorf("the expression gives %s, not %s", got, want)
}
