package expr

import (
	"fmt"
	"regexp"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/writ-kernel/writ/domain"
)

var (
	rewording = strings.NewReplacer(
		" (in container '')", "",
		"invalid int literal", "an integer beyond 64 bits must end in .0",
		"found no matching overload for '"+nameFunction+"' applied to", "a map's key must be a string, not",
	)
	// expectedTokens is the parser's list of every token that could have come next.
	expectedTokens = regexp.MustCompile(` expecting \{.*`)
	intType        = regexp.MustCompile(`(^|\(|, )int\b`)
)

// firstIssue keeps one cause, since those after it mostly follow from it.
func firstIssue(src string, issues *cel.Issues) error {
	first := issues.Errors()[0]
	offset, _ := common.NewTextSource(src).LocationOffset(first.Location)
	return errorAt(offset, inOurWords(first.Message))
}

func errorAt(offset int32, cause string) error {
	return fmt.Errorf("%s, at character %d", oneLine(cause), max(offset, 0)+1)
}

func inOurWords(message string) string {
	message = expectedTokens.ReplaceAllString(rewording.Replace(message), "")
	return intType.ReplaceAllString(message, "${1}number")
}

func oneLine(message string) string {
	return strings.Join(strings.Fields(domain.Clip(message, maxMessageBytes)), " ")
}

// misapplied says which types a function was given and cannot take.
func misapplied(function string, args ...ref.Val) ref.Val {
	if symbol, ok := operators.FindReverse(function); ok {
		function = symbol
	}
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = values.NativeToValue(arg).Type().TypeName()
	}
	return types.NewErr("cannot apply %s to %s", strings.TrimPrefix(function, "@"), strings.Join(names, " and "))
}
