package config_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/adapters/config"
	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// send gives arguments to the tool t, whose http entry has these keys, and whose server is ${BASE}.
func send(t *testing.T, entry, sent string, server http.HandlerFunc, environ ...string) commands.Outcome {
	t.Helper()
	started := start(t, parse(t, "tools: {t: {http: {"+entry+"}}}"), append(environ, "BASE="+listen(t, server))...)
	facts := &domain.Facts{Arguments: arguments(t, sent), Transaction: uuid.Max, Key: "k"}
	return started.Setup().Catalog.Tool(t.Context(), "t").Actuator.Actuate(t.Context(), commands.Dispatch{
		Arguments: json.RawMessage(sent), MaxOutput: 1 << 10,
		Seal: func() string { return "" }, Facts: func() (*domain.Facts, error) { return facts, nil },
	})
}

func mirror(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, kind, _ := strings.Cut(r.Header.Get("Content-Type"), "/")
	fmt.Fprint(w, strings.Join(strings.Fields(fmt.Sprintln(r.Method, r.RequestURI, r.Header.Get("X-A"), r.Header.Get("Content-Length"), kind, string(body))), " "))
}

const (
	byID   = `url: "${BASE}/a%2Fb/{id}/x", request: {path: {id: args.id}}`
	plain  = `url: "${BASE}/", `
	asForm = plain + `request: {form: args}`
)

func TestARequestIsComputedFromItsCall(t *testing.T) {
	for _, c := range []struct{ entry, arguments, want string }{
		{byID, `{"id": 7, "other": 1}`, "POST /a%2Fb/7/x 0"},
		{byID, `{"id": "a b?c#d:e@f%2e{id}é"}`, "POST /a%2Fb/a%20b%3Fc%23d%3Ae%40f%252e%7Bid%7D%C3%A9/x 0"},
		{byID, `{"id": ["src", "a.go"]}`, "POST /a%2Fb/src/a.go/x 0"},
		{`url: "${BASE}/{a}-{b}", method: get, request: {path: {a: args.a, b: transaction.id}}`, `{"a": "{b}"}`, "GET /%7Bb%7D-" + uuid.Max.String()},
		{`url: "${BASE}/?v=1", request: {query: {q: args.q, no: "args.?no", key: call.key}}`, `{"q": "a&v=2"}`, "POST /?v=1&key=k&q=a%26v%3D2 0"},
		{plain + `request: {headers: {x-a: args.a, x-b: "args.?b"}}`, `{"a":1.50}`, `POST / 1.50 10 json {"a":1.50}`},
		{plain + `request: {body: {n: args.n, no: "args.?no", o: {l: [1, '"x"']}}}`, `{"n": 9007199254740993.10}`, `POST / 43 json {"n":9007199254740993.10,"o":{"l":[1,"x"]}}`},
		{plain + `method: put, request: {body: args.list}`, `{"list": ["<"]}`, `PUT / 5 json ["<"]`},
		{asForm, `{"a": "x&b=1", "m": {"k": 1.0}, "l": [1, 2], "o": [{"p": true}], "z": null}`, "POST / 53 x-www-form-urlencoded a=x%26b%3D1&l=1&l=2&m%5Bk%5D=1.0&o%5B0%5D%5Bp%5D=true"},
	} {
		if got := string(send(t, c.entry, c.arguments, mirror).Output); got != c.want {
			t.Errorf("%s with %s:\n got %s\nwant %s", c.entry, c.arguments, got, c.want)
		}
	}
}

func TestAValueThatWouldBeMoreThanAValueIsNotSent(t *testing.T) {
	for entry, cases := range map[string][]string{
		byID: {
			`{}`, `{"id": ""}`, `{"id": "."}`, `{"id": ".."}`, `{"id": ".. "}`, `{"id": "..;x"}`, `{"id": "a/b"}`, `{"id": "..\\a"}`,
			`{"id": "a\n"}`, `{"id": null}`, `{"id": {}}`, `{"id": []}`, `{"id": ["a", ".."]}`, `{"id": [["a"]]}`,
		},
		plain + `request: {headers: {X-A: args.a}}`:   {`{"a": "x\r\nX-B: y"}`, `{"a": ["x"]}`},
		`url: "${BASE}/?v=1", request: {query: args}`: {`{"V": 2}`},
		plain + `request: {query: args.q}`:            {`{"q": "a=b"}`},
		asForm:                                        {`{"m": {"a][b": 1}}`},
	} {
		for _, sent := range cases {
			outcome := send(t, entry, sent, func(http.ResponseWriter, *http.Request) { t.Errorf("%s was sent", sent) })
			if outcome.Status != domain.StatusBlocked || outcome.Failure.Class != domain.ClassInvalidArguments {
				t.Errorf("%s gave %+v", sent, outcome)
			}
		}
	}
}

func TestOutcomesClassifyAnAnswer(t *testing.T) {
	const entry = plain + `outcomes: {executed: "status == 200 && body.ok", failed: "status == 402", unknown: "status in [402, 422] && body.exists"}`
	for _, c := range []struct {
		code int
		body string
		want domain.Status
	}{
		{200, `{"ok": true}`, domain.StatusExecuted},
		{200, `{"ok": false}`, domain.StatusUnknown},
		{200, `<html>`, domain.StatusUnknown},
		{200, `{"ok": true, "pad": "` + strings.Repeat("x", 1<<10) + `"}`, domain.StatusUnknown},
		{402, `{"exists": false}`, domain.StatusFailed},
		{402, `{"exists": true}`, domain.StatusUnknown},
		{422, `{"exists": true}`, domain.StatusUnknown},
		{422, `{"exists": false}`, domain.StatusBlocked},
		{422, ``, domain.StatusUnknown},
		{404, strings.Repeat("x", 2<<10), domain.StatusBlocked},
		{500, ``, domain.StatusUnknown},
	} {
		outcome := send(t, entry, `{}`, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.code)
			fmt.Fprint(w, c.body)
		})
		if outcome.Status != c.want || (outcome.Failure == nil) != (c.want == domain.StatusExecuted) {
			t.Errorf("%d %.30s is %s %v, want %s", c.code, c.body, outcome.Status, outcome.Failure, c.want)
		}
	}
}

func TestSecretsAreSentAndNotRepeated(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, []byte("\uFEFFfrom/a+file\r\n\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	entry := `url: "${BASE}/?k=${IN_QUERY}", headers: {X-A: 'k ${file:` + file + `}'}, request: {form: {k: "${IN_FORM}"}}`
	outcome := send(t, entry, `{}`, func(w http.ResponseWriter, r *http.Request) {
		if got := r.URL.RawQuery + r.Header.Get("X-A") + r.PostFormValue("k"); got != `k=in-the-queryk from/a+filein "the" form` {
			t.Errorf("the server got %s", got)
		}
		fmt.Fprintf(w, `%s from\/a+file %q in+%%22the%%22+form`, r.URL.RawQuery, r.PostFormValue("k"))
	}, "IN_QUERY=in-the-query", `IN_FORM=in "the" form`)
	if got := string(outcome.Output); got != `k=[secret] [secret] "[secret]" [secret]` {
		t.Errorf("the result is %s", got)
	}
}

func TestASecretsFileThatCannotBeUsedIsNamed(t *testing.T) {
	folder := t.TempDir()
	for content, want := range map[string]string{"\n": "is empty", "\xff\xfek\x00": "is not UTF-8", strings.Repeat("k", 1<<17): "is larger than", "": "no such file"} {
		_ = os.Remove(filepath.Join(folder, "key"))
		if content != "" {
			_ = os.WriteFile(filepath.Join(folder, "key"), []byte(content), 0o600)
		}
		parsed, err := config.Parse(filepath.Join(folder, "writ.yaml"), []byte(`tools: {t: {http: {url: "http://localhost", headers: {X-A: "${file:key}"}}}}`))
		if err == nil {
			_, err = parsed.Start(nil, nil)
		}
		if err == nil || !strings.Contains(err.Error(), ":1: the file that X-A needs") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMistakeInARequestOrALookupHasItsCause(t *testing.T) {
	const http, post = `http: {url: "http://localhost/a"`, `http: {url: "http://localhost/a"}, `
	for entry, want := range map[string]string{
		`http: {url: "http://localhost/{id}"}`:                                    "url has {id}, which request.path does not give",
		`http: {url: "http://localhost/?a={id}", request: {path: {id: args.id}}}`: "url has {id} outside its path",
		`http: {url: "http://{id}.localhost/", request: {path: {id: args.id}}}`:   "url must be a whole",
		http + `, request: {path: {id: args.id}}}`:                                "request.path gives id, and url has no {id}",
		http + `, request: {body: {type: market}}}`:                               `type is an expression, so write the text market as '"market"'`,
		http + `, request: {body: {v: 2024-06-20}}}`:                              "v would be worked out as a sum",
		`http: {url: "http://localhost/{order-id}"}`:                              "url has {order-id}, which",
		`http: &pay {url: "http://localhost", method: POST, request: {body: {a: args.a}}}, lookup: {http: *pay, found: status == 200}`: `the lookup of "t" goes where its calls go`,
		post + `lookup: {` + http + `, method: POST, request: {body: args}}, found: status == 200}`:                                    `the lookup of "t" goes where its calls go`,
		http + `, method: GET}, lookup: {` + http + `}, found: status == 200}`:                                                         `the lookup of "t" goes where its calls go`,
		post + `lookup: {` + http + `}, arguments: {k: call.key}, found: status == 200}`:                                               `the lookup of "t" reads call.key`,
		http + `, request: {body: args, form: args}}`:                                                                                  "a request has a body or a form",
		http + `, method: GET, request: {body: args}}`:                                                                                 "a GET has no body",
		http + `, request: {headers: {Host: args.h}}}`:                                                                                 "header Host cannot be computed",
		http + `, request: {headers: {Writ-Seal: args.h}}}`:                                                                            "header Writ-Seal is Writ's own",
		http + `, request: {headers: args}}`:                                                                                           "headers must be a mapping",
		http + `, headers: {A: b}, request: {headers: {a: args.h}}}`:                                                                   "header A is given twice",
		http + `, request: {body: {a: "status == 1"}}}`:                                                                                "a: a request cannot read status",
		http + `, refusals: [400], outcomes: {blocked: status == 400}}`:                                                                "refusals has no effect",
		post + `external: true`:                                                        "http has no place in an external tool",
		post + `self_execute: true`:                                                    "self_execute is only for a tool with external",
		post + `key: transaction.id`:                                                   "key: a key cannot read transaction",
		post + `key_pattern: "a)(b"`:                                                   "key_pattern: error parsing",
		post + `lookup: {` + http + `}}`:                                               "a lookup needs found",
		post + `lookup: {` + http + `}, found: true}`:                                  "found must read status or body",
		post + `lookup: {` + http + `, method: DELETE}, found: status == 200}`:         "a lookup's method is GET or POST",
		post + `lookup: {` + http + `, method: POST}, found: status == 200}`:           `the lookup of "t" goes where its calls go`,
		post + `lookup: {tool: t, found: status == 200}`:                               `the tool "t" must have effect: read_only`,
		post + `effect: read_only, lookup: {` + http + `}, found: status == 200}`:      "lookup has no use in a read-only tool",
		`command: [pay], lookup: {command: [pay], found: status == 0}`:                 `the lookup of "t" goes where its calls go`,
		`command: [pay], lookup: {command: [pay, -n], found: status == 0, grace: 10s}`: "grace needs absent",
	} {
		refuses(t, "tools: {t: {"+entry+"}}", "1: "+want)
	}
}

func TestALookupCannotGoAroundAnotherToolsResultRules(t *testing.T) {
	refuses(t, `tools: {t: {command: [x], lookup: {tool: r, found: status == 0}}, r: {command: [y], effect: read_only}}
rules: [{name: hides, phase: tool_result, tools: [r], then: deny}]`, `1: the lookup of "t" would show results of "r" that the rule "hides" has not judged`)
}

func TestAConditionThatIgnoresTheStatusHoldsOnlyForASuccess(t *testing.T) {
	started := start(t, parse(t, `tools: {t: {command: [x], lookup: {command: [y], found: body == "yes", absent: body != "yes"}}}`))
	absent := started.Setup().Catalog.Tool(t.Context(), "t").Lookup.Absent
	for status, want := range map[int]bool{0: true, 200: true, 1: false, 404: false} {
		if got, err := absent(domain.Facts{}.WithReply(status, []byte("the database is down"))); got != want || err != nil {
			t.Errorf("with the status %d, absent is %t, %v", status, got, err)
		}
	}
}

func TestOutcomesReadAnAnswerBeforeItsSecretsAreTakenOut(t *testing.T) {
	const entry = `url: "${BASE}/${ACCOUNT}", outcomes: {executed: "body == args.ref"}`
	outcome := send(t, entry, `{"ref": "merchant42-7"}`, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "merchant42-7") }, "ACCOUNT=merchant42")
	if outcome.Status != domain.StatusExecuted || string(outcome.Output) != "[secret]-7" || string(outcome.Redaction.Original) != "merchant42-7" {
		t.Errorf("got %+v", outcome)
	}
}

func TestTheSpellingOfAKeysArgumentIsPartOfTheKey(t *testing.T) {
	keyOf := func(normalize string) string {
		return start(t, parse(t, "tools: {t: {command: [x], key: args.id"+normalize+"}}")).Setup().Keys["t"]
	}
	if keyOf("") == keyOf(", normalize: {id: args.id.trim()}") || keyOf("") != keyOf(", normalize: {note: args.note.trim()}") {
		t.Error("only a change to an argument that the key reads should count as a new key")
	}
}
