package expr

import (
	"net/netip"
	"regexp"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

var (
	// plainURL is narrower than any parser, so that all of them find the same host in what it matches.
	plainURL = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://` +
		`(?:[\w.~%!$&'()*+,=:-]*@)?` +
		`(?:((?:[\w-]+\.)*[\w-]+)\.?|\[([0-9A-Fa-f.]*:[0-9A-Fa-f:.]*)\])` +
		`(?::\d{0,5})?` +
		`(?:[?#][^@/\\\x00-\x20\x7f]*)?` +
		`(?:/[^\\\x00-\x20\x7f]*)?$`)
	// endsInNumber finds what resolvers take for an IPv4 address, such as 0x7f.1.
	endsInNumber = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)
)

// host keeps the URL out of its errors, since it may hold a password.
func host(e *evaluation, url, _ ref.Val) ref.Val {
	if url.Type() != types.StringType {
		return nil
	}
	e.spendTimes(weight(url), 32)
	parts := plainURL.FindStringSubmatch(stringOf(url))
	if parts == nil {
		return types.NewErr("host: the URL is not scheme://host/… with a plain ASCII host, and with no space or backslash")
	}
	name := strings.ToLower(parts[1] + parts[2])
	if parts[2] == "" && !endsInNumber.MatchString(name) {
		return types.String(name)
	}
	address, err := netip.ParseAddr(name)
	if err != nil {
		return types.NewErr("host: the URL's host is not an IP address in its usual form")
	}
	return types.String(address.Unmap().String())
}
