package expr_test

import (
	"flag"
	"fmt"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/writ-kernel/writ/adapters/internal/expr"
	"github.com/writ-kernel/writ/domain"
)

func init() {
	// -rapid.seed on the command line still overrides this.
	_ = flag.Set("rapid.seed", "20260302")
}

func mustCompile(t *testing.T, src string) domain.Expr[bool] {
	t.Helper()
	condition, err := expr.Scope{}.Condition(src)
	if err != nil {
		t.Fatal(err)
	}
	return condition.Eval
}

func rational(text string) *big.Rat {
	value, _ := new(big.Rat).SetString(text)
	return value
}

func TestNumbersAgreeWithRationals(t *testing.T) {
	decimal := rapid.StringMatching(`-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,30})?(e-?[0-9]{1,2})?`)
	rapid.Check(t, func(t *rapid.T) {
		a := decimal.Draw(t, "a")
		b := rapid.OneOf(decimal, rapid.Just(a)).Draw(t, "b")
		facts := factsWith(fmt.Sprintf(`{"a": %s, "b": %s}`, a, b))
		left := rapid.SampledFrom([]string{a, "args.a"}).Draw(t, "left")
		right := rapid.SampledFrom([]string{b, "args.b"}).Draw(t, "right")
		x, y := rational(a), rational(b)

		order := x.Cmp(y)
		for operator, want := range map[string]bool{
			"<": order < 0, "<=": order <= 0, "==": order == 0, "!=": order != 0, ">=": order >= 0, ">": order > 0,
		} {
			if got, err := judge(t, left+" "+operator+" "+right, facts); got != want || err != nil {
				t.Fatalf("%s: got %v, %v", operator, got, err)
			}
		}

		calculate := func(operator string) *big.Rat {
			key, err := expr.Scope{}.Name(left + " " + operator + " " + right)
			if err != nil {
				t.Fatal(err)
			}
			text, err := key.Eval(facts)
			if err != nil {
				t.Fatal(err)
			}
			return rational(text)
		}
		exact := map[string]*big.Rat{"+": new(big.Rat).Add(x, y), "-": new(big.Rat).Sub(x, y), "*": new(big.Rat).Mul(x, y)}
		if y.Sign() != 0 {
			quotient := new(big.Rat).Quo(x, y)
			whole := new(big.Rat).SetInt(new(big.Int).Quo(quotient.Num(), quotient.Denom()))
			exact["%"] = new(big.Rat).Sub(x, whole.Mul(whole, y))

			miss := new(big.Rat).Sub(calculate("/"), quotient)
			tolerance := new(big.Rat).Mul(quotient, rational("1e-199"))
			if _, terminates := quotient.FloatPrec(); terminates {
				tolerance.SetInt64(0)
			}
			if miss.Abs(miss).Cmp(tolerance.Abs(tolerance)) > 0 {
				t.Fatalf("/ is off by %v", miss)
			}
		}
		for operator, want := range exact {
			if got := calculate(operator); got.Cmp(want) != 0 {
				t.Fatalf("%s: got %v, want %v", operator, got, want)
			}
		}
	})
}
