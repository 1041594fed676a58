package expr

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// Functions that only rewrite can call: no source text can spell their names.
const (
	doubleFunction = "@double"
	nameFunction   = "@name"
	indexFunction  = "@index"
	rangeFunction  = "@range"
	stepFunction   = "@step"
	wholeFunction  = "@whole"
)

var (
	nodes          = ast.NewExprFactory()
	decimalLiteral = regexp.MustCompile(`^-?\s*\d*\.?\d+([eE][+-]?\d+)?`)
)

type rewriter struct {
	source  []rune
	info    *ast.SourceInfo
	lastID  int64
	numbers map[int64]*number
}

// rewrite prepares a parsed expression for checking, in place. It turns every
// numeric literal into an int, and returns their exact values by node. With
// chargeResult, the expression pays for the size of what it gives.
func rewrite(src string, tree *ast.AST, chargeResult bool) (map[int64]*number, error) {
	r := rewriter{source: []rune(src), info: tree.SourceInfo(), lastID: ast.MaxID(tree), numbers: map[int64]*number{}}
	var first error
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
		if err := r.visit(node); err != nil {
			first = cmp.Or(first, errorAt(r.offset(node), err.Error()))
		}
	}))
	if chargeResult {
		r.wrap(tree.Expr(), wholeFunction)
	}
	return r.numbers, first
}

func (r *rewriter) visit(node ast.Expr) error {
	switch node.Kind() {
	case ast.LiteralKind:
		return r.literal(node)
	case ast.CallKind:
		return r.call(node)
	case ast.IdentKind:
		if name := node.AsIdent(); name == "int" || name == "uint" || name == "double" {
			return fmt.Errorf("there is no type %s: write type(x) == number, or x == int(x) for a whole one", name)
		}
	case ast.StructKind:
		return errors.New("messages cannot be built here")
	case ast.MapKind:
		for _, entry := range node.AsMap().Entries() {
			r.wrap(entry.AsMapEntry().Key(), nameFunction)
		}
	case ast.ComprehensionKind:
		loop := node.AsComprehension()
		r.wrap(loop.IterRange(), rangeFunction)
		r.wrap(loop.LoopCondition(), stepFunction, r.countOfNodes(loop.LoopStep()))
	}
	return nil
}

func (r *rewriter) literal(node ast.Expr) error {
	var text string
	switch value := node.AsLiteral().(type) {
	case types.Int, types.Uint:
		text = fmt.Sprint(value.Value())
	case types.Double:
		// The parser has rounded the value, so it serves only to confirm the text.
		text = strings.Join(strings.Fields(decimalLiteral.FindString(string(r.source[r.offset(node):]))), "")
		if rounded, err := strconv.ParseFloat(text, 64); err != nil || rounded != float64(value) {
			return errors.New("write this number in one piece")
		}
	default:
		return nil
	}
	exact := new(number)
	if _, _, err := exactly.SetString(&exact.Decimal, text); err != nil {
		return errOutOfRange
	}
	r.numbers[node.ID()] = exact
	node.SetKindCase(nodes.NewLiteral(node.ID(), types.IntZero))
	return nil
}

func (r *rewriter) call(node ast.Expr) error {
	switch call := node.AsCall(); call.FunctionName() {
	case "double":
		if !call.IsMemberFunction() {
			node.SetKindCase(nodes.NewCall(node.ID(), doubleFunction, call.Args()...))
		}
	case "uint":
		return errors.New("there is one kind of number: use int() or double() in place of uint()")
	case "format":
		return errors.New("format() would round numbers: use string() and +")
	case operators.Index, operators.OptIndex:
		if index := call.Args()[1]; index.Kind() != ast.LiteralKind || r.numbers[index.ID()] != nil {
			r.wrap(index, indexFunction)
		}
	}
	return nil
}

// wrap turns a node into a call of the function on what the node was.
func (r *rewriter) wrap(node ast.Expr, function string, more ...ast.Expr) {
	inner := nodes.NewUnspecifiedExpr(r.newID())
	inner.SetKindCase(node)
	if place, ok := r.info.GetOffsetRange(node.ID()); ok {
		r.info.SetOffsetRange(inner.ID(), place)
	}
	if exact, ok := r.numbers[node.ID()]; ok {
		r.numbers[inner.ID()] = exact
	}
	node.SetKindCase(nodes.NewCall(node.ID(), function, append([]ast.Expr{inner}, more...)...))
}

// countOfNodes makes a literal of a loop body's size, which each turn is charged.
func (r *rewriter) countOfNodes(body ast.Expr) ast.Expr {
	var count types.Int
	ast.PostOrderVisit(body, ast.NewExprVisitor(func(ast.Expr) { count++ }))
	return nodes.NewLiteral(r.newID(), count)
}

func (r *rewriter) newID() int64 {
	r.lastID++
	return r.lastID
}

func (r *rewriter) offset(node ast.Expr) int32 {
	place, _ := r.info.GetOffsetRange(node.ID())
	return place.Start
}
