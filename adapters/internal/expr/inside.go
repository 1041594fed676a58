package expr

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/writ-kernel/writ/domain"
)

// inside fails where the text alone cannot tell. Neither answer would be safe,
// since one rule allows what is inside a folder and another denies it.
func inside(e *evaluation, a, b ref.Val) ref.Val {
	if a.Type() != types.StringType || b.Type() != types.StringType {
		return nil
	}
	e.spend(4 * (weight(a) + weight(b)))
	file, err := cleanPath(stringOf(a))
	if err != nil {
		return types.WrapErr(err)
	}
	folder, err := cleanPath(stringOf(b))
	switch {
	case err != nil:
		return types.WrapErr(err)
	case path.IsAbs(file) != path.IsAbs(folder):
		return types.NewErr("inside: of %q and %q, one is relative and one is not", domain.Clip(file, 60), domain.Clip(folder, 60))
	default:
		return types.Bool(folder == "." || strings.HasPrefix(file+"/", strings.TrimSuffix(folder, "/")+"/"))
	}
}

func cleanPath(text string) (string, error) {
	cleaned := path.Clean(text)
	first, _, _ := strings.Cut(text, "/")
	var flaw string
	switch {
	case text == "":
		return "", errors.New("inside: the path is empty")
	case strings.Contains(text, `\`) || strings.ContainsFunc(text, unicode.IsControl):
		flaw = "holds a backslash or a control character"
	case strings.TrimSpace(text) != text:
		flaw = "starts or ends with a space"
	case strings.HasPrefix(first, "~") || strings.HasPrefix(first, "$") || strings.Contains(first, ":"):
		flaw = "may start with a home folder, a variable, a drive or a scheme"
	case strings.HasPrefix(cleaned+"/", "../"):
		flaw = "climbs out of the folder that it starts from"
	default:
		return cleaned, nil
	}
	return "", fmt.Errorf("inside: the path %q %s", domain.Clip(text, 60), flaw)
}
