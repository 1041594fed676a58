package expr_test

import (
	"fmt"
	"testing"

	"github.com/writ-kernel/writ/domain"
)

func TestInside(t *testing.T) {
	const fails = "fails: inside: "
	for _, c := range [][3]string{
		{"/srv/work/a", "/srv/work", "true"}, {"/srv/work", "/srv/work/", "true"}, {"//srv/./x/../work//a", "/srv/work", "true"},
		{"/a", "/", "true"}, {"/../srv/a", "/srv", "true"}, {"./work/a", "work", "true"}, {"..a", ".", "true"}, {"/srv/a:b c", "/srv", "true"},
		{"/srv/work/../keys", "/srv/work", "false"}, {"/srv/workshop", "/srv/work", "false"}, {"/SRV/a", "/srv", "false"}, {"work/..", "work", "false"},
		{"a", "/srv", fails}, {"/srv/a", ".", fails}, {"work/../../x", ".", fails}, {"", ".", fails}, {"/a", "", fails},
		{`/srv/..\keys`, "/srv", fails}, {"/srv/a\x00", "/srv", fails}, {" /etc", ".", fails}, {"~/a", ".", fails}, {"$HOME/a", ".", fails},
		{"C:/a", ".", fails}, {"file:///etc", ".", fails},
	} {
		expect(t, &domain.Facts{}, map[string]string{fmt.Sprintf("inside(%q, %q)", c[0], c[1]): c[2]})
	}
}

func TestHost(t *testing.T) {
	const fails = "fails: host: "
	for url, want := range map[string]string{
		"https://example.com": `"example.com"`, "HTTPS://API.Example.COM.:8443/a@b?c#d": `"api.example.com"`,
		"https://example.com:pw@example.org/": `"example.org"`, "https://example.com?q=é": `"example.com"`,
		"http://192.0.2.1.:80": `"192.0.2.1"`, "http://[2001:DB8:0::1]/": `"2001:db8::1"`, "http://[::ffff:c000:201]/": `"192.0.2.1"`,
		"example.com/a": fails, "//example.com": fails, "https:example.com": fails, "https:///example.com": fails, "": fails,
		`https://example.com\@example.org`: fails, "https://a@example.com@example.org": fails, "https://example.com#@example.org": fails,
		"https://example.com;@example.org": fails, " https://example.com": fails, "https://example.com\n": fails, "https://example.com/a b": fails,
		"https://ex%61mple.com": fails, "https://example。com": fails, "https://\u212a.example.com": fails, "https://example.com..": fails,
		"https://example.com:x": fails, "http://3221225985": fails, "http://0xC0.0.2.1": fails, "http://0300.0.2.1": fails, "http://192.513": fails,
		"http://[192.0.2.1]": fails, "http://[fe80::1%25eth0]": fails, "http://[:::]": fails,
	} {
		expect(t, &domain.Facts{}, map[string]string{fmt.Sprintf("host(%q)", url): want})
	}
}

func TestHelpersRefuseOtherTypes(t *testing.T) {
	expect(t, factsWith(sampleArguments), map[string]string{
		`decimal(args.text) + decimal(args.amount)`: "112.50",
		`decimal("1,5")`:        `fails: "1,5" is not a decimal number`,
		`decimal(args.yes)`:     "fails: cannot apply decimal to bool",
		`inside(args.one, "/")`: "fails: cannot apply inside to number and string",
		`host(args.items)`:      "fails: cannot apply host to list",
	})
}
