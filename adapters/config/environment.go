package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxSecretBytes = 64 << 10

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// reference matches the escape $${, a whole ${NAME} or ${file:PATH}, or the start of a broken one.
	reference = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)\}|file:[^}]+\})?`)
)

// template is a named value that may hold ${NAME}.
type template struct {
	name, text string
	line       int
}

func (r *reader) template(e entry) template {
	text, _ := r.scalar(e)
	for _, match := range reference.FindAllStringSubmatch(text, -1) {
		if match[0] == "${" {
			r.add(e.line, "%s has a broken reference; write ${NAME} or ${file:PATH}, or $${ for a plain ${", e.name)
		} else if match[1] != "" {
			r.config.secrets[match[1]] = true
		}
	}
	return template{e.name, text, e.line}
}

// environment fills templates in, and decides what child programs inherit.
type environment struct {
	*problems
	variables map[string]string
	secrets   map[string]bool
	// dir is where a relative ${file:PATH} starts.
	dir string
	// filled collects the values that were filled in.
	filled []string
	// unfilled has every reference read as empty, for a check that needs no environment.
	unfilled bool
}

func (c *Config) environment(environ []string) *environment {
	variables := map[string]string{}
	for _, pair := range environ {
		if name, value, ok := strings.Cut(pair, "="); ok && name != "" {
			variables[name] = value
		}
	}
	return &environment{problems: &problems{file: c.file}, variables: variables, secrets: c.secrets, dir: c.dir}
}

func (e *environment) expand(t template) (text string, complete bool) {
	complete = true
	text = reference.ReplaceAllStringFunc(t.text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		if e.unfilled {
			return ""
		}
		name := match[len("${") : len(match)-len("}")]
		value := e.variables[name]
		if path, isFile := strings.CutPrefix(name, "file:"); isFile {
			var err error
			if value, err = e.readSecret(strings.TrimSpace(path)); err != nil {
				e.add(t.line, "the file that %s needs: %v", t.name, err)
			}
		} else if value == "" {
			e.add(t.line, "the variable %s, which %s needs, is unset or empty", name, t.name)
		}
		complete, e.filled = complete && value != "", append(e.filled, strings.TrimSpace(value))
		return value
	})
	return text, complete
}

// readSecret drops what editors put around a line: a byte order mark, and white space.
func (e *environment) readSecret(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.dir, path)
	}
	content, err := readAtMost(path, maxSecretBytes+1)
	secret := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
	switch {
	case err != nil:
		return "", err
	case len(content) > maxSecretBytes:
		return "", fmt.Errorf("%s is larger than %d KiB", path, maxSecretBytes>>10)
	case secret == "":
		return "", fmt.Errorf("%s is empty", path)
	case !utf8.ValidString(secret) || strings.ContainsRune(secret, 0):
		return "", fmt.Errorf("%s is not UTF-8 text", path)
	default:
		return secret, nil
	}
}

func (e *environment) url(t template) (string, bool) {
	address, complete := e.expand(t)
	address = strings.TrimSpace(address)
	err := checkURL(address)
	if complete && err != nil {
		e.add(t.line, "%v, once its variables are filled in", err)
	}
	return address, complete && err == nil
}

// headers drops the line end that a secret read from a file often has.
func (e *environment) headers(templates []template) map[string]string {
	headers := map[string]string{}
	for _, t := range templates {
		value, _ := e.expand(t)
		headers[t.name] = strings.TrimSpace(value)
	}
	return headers
}

// forChild is Writ's environment without its secrets, and with the entry's own variables.
func (e *environment) forChild(own []template) []string {
	variables := maps.Clone(e.variables)
	maps.DeleteFunc(variables, func(name, _ string) bool { return e.secrets[name] || strings.HasPrefix(name, "WRIT_") })
	for _, t := range own {
		variables[t.name], _ = e.expand(t)
	}
	environ := make([]string, 0, len(variables))
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		environ = append(environ, name+"="+variables[name])
	}
	return environ
}
