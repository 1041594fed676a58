package httptool

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// minSecretBytes spares short values, such as a port, which would be found all over an answer.
const minSecretBytes = 8

// newRedactor takes secrets out of what a server echoes, however it spells them. It is nil where there are none.
func newRedactor(secrets []string, template *http.Request) *strings.Replacer {
	if _, password, basic := template.BasicAuth(); basic {
		_, encoded, _ := strings.Cut(template.Header.Get("Authorization"), " ")
		secrets = append(slices.Clip(secrets), encoded, password)
	}
	var pairs []string
	// The longest goes first, in case another is a part of it.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if len(secret) < minSecretBytes {
			continue
		}
		quoted, _ := json.Marshal(secret)
		inJSON := string(quoted[1 : len(quoted)-1])
		for _, spelling := range []string{secret, inJSON, strings.ReplaceAll(inJSON, "/", `\/`), url.QueryEscape(secret)} {
			pairs = append(pairs, spelling, "[secret]")
		}
	}
	if pairs == nil {
		return nil
	}
	return strings.NewReplacer(pairs...)
}
