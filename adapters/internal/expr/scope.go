package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/writ-kernel/writ/domain"
)

// Scope is what an expression may read. The zero value has all that a rule can have, and declares no label or input.
type Scope struct {
	// Without are the variables that do not exist here. Place names it in a message, as in "a key".
	Without []string
	Place   string
	// With adds some of transaction, status and body.
	With   []string
	Labels map[string]domain.Label
	// Inputs has, for each input, the variables that fetching it reads.
	Inputs map[string][]string
}

// Reads is what an expression may read, sorted.
type Reads struct {
	Variables []string
	// Inputs are all that the scope has, unless the expression names each one that it reads.
	Inputs []string
}

// survey holds a parsed expression to the scope.
func (s Scope) survey(tree *ast.AST) (reads Reads, err error) {
	for _, ident := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		variable := strings.TrimPrefix(ident.AsIdent(), ".")
		if _, ours := variables[variable]; !ours || isShadowed(ident) {
			continue
		}
		switch name, selection := selected(ident); {
		case slices.Contains(s.Without, variable), slices.Contains(occasional, variable) && !slices.Contains(s.With, variable):
			err = fmt.Errorf("%s cannot read %s", s.Place, variable)
		case variable == "labels" && selection != nil:
			err = s.checkLabel(name, selection)
		case variable == "inputs" && selection != nil:
			reads.Inputs, err = append(reads.Inputs, name), s.checkInput(name)
		case variable == "inputs":
			reads.Inputs = slices.AppendSeq(reads.Inputs, maps.Keys(s.Inputs))
		}
		if err != nil {
			place, _ := tree.SourceInfo().GetOffsetRange(ident.ID())
			return Reads{}, errorAt(place.Start, err.Error())
		}
		reads.Variables = append(reads.Variables, variable)
	}
	slices.Sort(reads.Variables)
	slices.Sort(reads.Inputs)
	return Reads{slices.Compact(reads.Variables), slices.Compact(reads.Inputs)}, nil
}

func (s Scope) checkInput(name string) error {
	needs, declared := s.Inputs[name]
	if !declared {
		return undeclared("input", name, s.Inputs)
	}
	for _, variable := range needs {
		if slices.Contains(s.Without, variable) {
			return fmt.Errorf("%s cannot read the input %s, whose arguments read %s", s.Place, name, variable)
		}
	}
	return nil
}

// checkLabel also catches a misspelt value, with which a denial would never apply.
func (s Scope) checkLabel(name string, selection ast.NavigableExpr) error {
	label, declared := s.Labels[name]
	if !declared {
		return undeclared("label", name, s.Labels)
	}
	for _, other := range comparedWith(selection) {
		if value, ok := stringLiteral(other); ok && len(label.Values) > 0 && value != label.Initial && !slices.Contains(label.Values, value) {
			return fmt.Errorf("the label %s is never %q; its values are %s", name, value, strings.Join(label.Values, ", "))
		}
	}
	return nil
}

func undeclared[T any](what, name string, declared map[string]T) error {
	if len(declared) == 0 {
		return fmt.Errorf("the %s %q is not declared under %[1]ss", what, name)
	}
	return fmt.Errorf("the %s %q is not declared; there are %s", what, name, strings.Join(slices.Sorted(maps.Keys(declared)), ", "))
}

// isShadowed reports whether a name is that of a loop's own variable.
func isShadowed(ident ast.NavigableExpr) bool {
	name, child := ident.AsIdent(), ident
	for parent, ok := child.Parent(); ok; parent, ok = child.Parent() {
		if parent.Kind() == ast.ComprehensionKind {
			loop := parent.AsComprehension()
			outside := child.ID() == loop.IterRange().ID() || child.ID() == loop.AccuInit().ID()
			if !outside && (name == loop.IterVar() || name == loop.AccuVar()) {
				return true
			}
		}
		child = parent
	}
	return false
}

// selected finds x.name, x.?name, x["name"] or x[?"name"] around x, or gives nil.
func selected(x ast.NavigableExpr) (name string, selection ast.NavigableExpr) {
	parent, ok := x.Parent()
	if ok && parent.Kind() == ast.SelectKind {
		return parent.AsSelect().FieldName(), parent
	}
	if args := operandsAround(x, operators.OptSelect, operators.Index, operators.OptIndex); args != nil {
		if name, ok := stringLiteral(args[1]); ok {
			return name, parent
		}
	}
	return "", nil
}

// comparedWith lists what x is tested against with ==, != or in.
func comparedWith(x ast.NavigableExpr) []ast.Expr {
	if args := operandsAround(x, operators.In); args != nil && args[1].Kind() == ast.ListKind {
		return args[1].AsList().Elements()
	}
	return operandsAround(x, operators.Equals, operators.NotEquals)
}

// operandsAround gives the operands of x's parent, if that is one of the operators.
func operandsAround(x ast.NavigableExpr, operators ...string) []ast.Expr {
	if parent, ok := x.Parent(); ok && parent.Kind() == ast.CallKind && slices.Contains(operators, parent.AsCall().FunctionName()) {
		return parent.AsCall().Args()
	}
	return nil
}

func stringLiteral(node ast.Expr) (string, bool) {
	text, ok := node.AsLiteral().(types.String)
	return string(text), ok
}
