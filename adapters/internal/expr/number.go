package expr

import (
	"errors"
	"fmt"
	"reflect"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/cockroachdb/apd/v3"

	"github.com/writ-kernel/writ/domain"
)

const (
	maxDigits      = 1000
	quotientDigits = 200
	// shortDigits fit a machine word, which makes most quotients cheap.
	shortDigits = 18
)

var (
	numberType = types.NewOpaqueType("number")

	// exactly fails rather than round.
	exactly       = arithmetic(maxDigits, apd.Inexact)
	shortDivision = arithmetic(shortDigits, 0)
	longDivision  = arithmetic(quotientDigits, 0)

	errOutOfRange     = fmt.Errorf("a number needs more than %d digits", maxDigits)
	errDivisionByZero = errors.New("division by zero")
)

func arithmetic(digits uint32, traps apd.Condition) *apd.Context {
	return &apd.Context{
		Precision: digits, MaxExponent: maxDigits, MinExponent: -maxDigits,
		Rounding: apd.RoundHalfEven, Traps: apd.DefaultTraps | traps,
	}
}

// number is the only numeric value that an expression sees. It never changes.
type number struct{ apd.Decimal }

func wholeNumber(n int64) *number {
	whole := new(number)
	whole.SetInt64(n)
	return whole
}

func (n *number) Type() ref.Type    { return numberType }
func (n *number) Value() any        { return n }
func (n *number) IsZeroValue() bool { return n.IsZero() }
func (n *number) String() string    { return domain.DecimalText(&n.Decimal) }

func (n *number) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("a number is no %v", to)
}

func (n *number) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return numberType
	}
	return types.NewErr("a number is no %s", to.TypeName())
}

func (n *number) Equal(other ref.Val) ref.Val {
	return types.Bool(n.Compare(other) == types.IntZero)
}

func (n *number) Compare(other ref.Val) ref.Val {
	if other, ok := other.(*number); ok {
		return types.Int(n.Cmp(&other.Decimal))
	}
	return incomparable(n, other)
}

// integer gives the number as CEL's library takes a position or a count.
func (n *number) integer() ref.Val {
	whole, err := n.Int64()
	if err != nil {
		return types.NewErr("%s is not a whole number of 64 bits", domain.Clip(n.String(), 40))
	}
	return types.Int(whole)
}

func (n *number) truncated() *number {
	var whole, fraction number
	n.Modf(&whole.Decimal, &fraction.Decimal)
	return &whole
}

func (n *number) negated() *number {
	negative := new(number)
	negative.Neg(&n.Decimal)
	return negative
}

// calculate applies one of + - * / %.
func calculate(operator string, a, b *number) ref.Val {
	if b.IsZero() && (operator == operators.Divide || operator == operators.Modulo) {
		return types.WrapErr(errDivisionByZero)
	}
	result := new(number)
	z, x, y := &result.Decimal, &a.Decimal, &b.Decimal
	var err error
	switch operator {
	case operators.Add:
		_, err = exactly.Add(z, x, y)
	case operators.Subtract:
		_, err = exactly.Sub(z, x, y)
	case operators.Multiply:
		_, err = exactly.Mul(z, x, y)
	case operators.Modulo:
		_, err = exactly.Rem(z, x, y)
	default:
		err = divide(z, x, y)
	}
	if err != nil {
		return types.WrapErr(errOutOfRange)
	}
	if result.IsZero() {
		// A zero's exponent would otherwise grow with every product.
		result.SetInt64(0)
	}
	return result
}

func divide(quotient, x, y *apd.Decimal) error {
	condition, err := shortDivision.Quo(quotient, x, y)
	if err != nil || condition.Inexact() {
		_, err = longDivision.Quo(quotient, x, y)
	}
	quotient.Reduce(quotient)
	return err
}
