package config

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// maxExpandedBytes bounds a config with its aliases written out.
const maxExpandedBytes = 2 * maxFileBytes

// kind is what a node is, in the words of an error message.
type kind string

const (
	kindNull    kind = "nothing"
	kindText    kind = "text"
	kindNumber  kind = "a number"
	kindBool    kind = "a boolean"
	kindList    kind = "a list"
	kindMapping kind = "a mapping"
)

// node is a YAML value with aliases and merges resolved. A scalar keeps its
// source text, so that no number passes through a float.
type node struct {
	kind    kind
	line    int
	text    string
	items   []*node
	entries []entry
}

// entry is a value, with the name and line that messages about it give.
type entry struct {
	name string
	line int
	node *node
}

// anchored is a node that aliases share, and what each of them adds to the size.
type anchored struct {
	node *node
	size int
}

type treeBuilder struct {
	*problems
	anchors map[string]anchored
	size    int
	broken  bool
}

// numeric also finds what the YAML library leaves as text: 1e3, and integers beyond 64 bits.
var numeric = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][+-]?\d+)?$`)

func buildTree(body ast.Node, p *problems) *node {
	b := treeBuilder{problems: p, anchors: map[string]anchored{}}
	if root := b.build(body); !b.broken {
		return root
	}
	return nil
}

func (b *treeBuilder) build(source ast.Node) *node {
	n := &node{kind: kindNull, line: lineOf(source)}
	switch source := source.(type) {
	case *ast.AnchorNode:
		before := b.size
		n = b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = anchored{n, b.size - before}
	case *ast.AliasNode:
		return b.alias(source.Value.GetToken().Value, n)
	case *ast.MappingKeyNode:
		return b.build(source.Value)
	case *ast.MappingNode:
		n.kind, n.entries = kindMapping, b.entries(source.Values)
	case *ast.SequenceNode:
		n.kind = kindList
		for _, item := range source.Values {
			n.items = append(n.items, b.build(item))
		}
	case *ast.LiteralNode:
		n.kind, n.text = kindText, source.Value.Value
	case *ast.StringNode:
		n.kind, n.text = kindText, source.Value
		if source.Token.Type == token.StringType && numeric.MatchString(n.text) {
			n.kind = kindNumber
		}
	case *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		n.kind, n.text = kindNumber, source.GetToken().Value
	case *ast.BoolNode:
		n.kind, n.text = kindBool, source.Token.Value
	case *ast.NullNode:
	default:
		b.refuse(n.line, "YAML's "+source.Type().YAMLName()+" has no place here")
	}
	b.size += 1 + len(n.text)
	return n
}

func (b *treeBuilder) alias(name string, instead *node) *node {
	target, ok := b.anchors[name]
	switch {
	case !ok:
		b.refuse(instead.line, "YAML reads "+quote("*"+name)+" as an alias, and there is no such anchor; put a pattern that starts with * in quotes")
	case b.size+target.size > maxExpandedBytes:
		b.refuse(instead.line, "aliases expand the config beyond "+strconv.Itoa(maxExpandedBytes>>20)+" MiB")
	default:
		b.size += target.size
		return target.node
	}
	return instead
}

func (b *treeBuilder) refuse(line int, cause string) {
	if !b.broken {
		b.add(line, "%s", cause)
	}
	b.broken = true
}

func (b *treeBuilder) entries(pairs []*ast.MappingValueNode) []entry {
	var own, merged []entry
	lines := map[string]int{}
	for _, pair := range pairs {
		if pair.Key.IsMergeKey() {
			merged = append(merged, b.merge(b.build(pair.Value))...)
			continue
		}
		key, line := b.build(pair.Key), lineOf(pair.Key)
		value := b.build(pair.Value)
		if first, repeated := lines[key.text]; repeated {
			b.add(line, "the key %s is repeated; it is also on line %d", quote(key.text), first)
		} else if key.text == "" {
			b.add(line, "a key must be a name")
		} else {
			lines[key.text] = line
			own = append(own, entry{key.text, line, value})
		}
	}
	return append(own, slices.DeleteFunc(merged, func(e entry) bool {
		_, taken := lines[e.name]
		lines[e.name] = e.line
		return taken
	})...)
}

func (b *treeBuilder) merge(source *node) []entry {
	if source.kind != kindMapping && source.kind != kindList {
		b.refuse(source.line, "<< takes a mapping, or a list of them")
	}
	merged := slices.Clone(source.entries)
	for _, item := range source.items {
		merged = append(merged, b.merge(item)...)
	}
	return merged
}
