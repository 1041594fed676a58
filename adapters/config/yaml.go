package config

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/writ-kernel/writ/domain"
)

const (
	maxFileBytes = 1 << 20
	quotingHint  = `put a value in quotes if it starts with one of ! * & " ' [ { or holds ": ", or inside {…} a comma or bracket`
)

var tabIndent = regexp.MustCompile(`^ *\t\s*[^\s#]`)

// parseYAML gives the file's one document, or nil after adding a problem.
func parseYAML(data []byte, p *problems) *node {
	text, ok := cleanText(data, p)
	if !ok {
		return nil
	}
	tokens := lexer.Tokenize(text)
	if !checkTokens(tokens, p) {
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		line, cause := 1, err.Error()
		if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
			line, cause = syntax.GetToken().Position.Line, syntax.GetMessage()
		}
		p.add(line, "broken YAML: %s; check the indentation, and %s", domain.Clip(cause, 200), quotingHint)
		return nil
	}
	var body ast.Node
	for _, document := range file.Docs {
		switch {
		case document.Body == nil || document.Body.Type() == ast.DirectiveType:
		case body != nil:
			p.add(lineOf(document.Body), "a second YAML document starts here; a config is one document")
			return nil
		default:
			body = document.Body
		}
	}
	if body == nil {
		p.add(1, "the config is empty; the shortest one is \"version: 1\"")
		return nil
	}
	return buildTree(body, p)
}

func cleanText(data []byte, p *problems) (string, bool) {
	if len(data) > maxFileBytes {
		p.add(1, "the file is larger than 1 MiB")
		return "", false
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		p.add(1, "%v", err)
		return "", false
	}
	text := string(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			p.add(i+1, "this is not UTF-8 text; save the file as UTF-8")
			return "", false
		}
		if tabIndent.MatchString(line) {
			p.add(i+1, "a tab indents this line; YAML allows only spaces there")
			return "", false
		}
	}
	return text, true
}

// checkTokens refuses tags, which would swallow the "!" of a condition, and
// nesting so deep that the parser would take minutes over it.
func checkTokens(tokens token.Tokens, p *problems) bool {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.TagType:
			p.add(t.Position.Line, "YAML reads %s as a tag; put a value that starts with ! in quotes", quote(t.Value))
			return false
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if max(brackets, dashes) > domain.MaxNesting {
			p.add(t.Position.Line, "the YAML nests deeper than %d levels", domain.MaxNesting)
			return false
		}
	}
	return true
}

func lineOf(source ast.Node) int { return source.GetToken().Position.Line }
