package expr

import (
	"iter"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

func incomparable(a, b ref.Val) ref.Val {
	return types.NewErr("cannot compare %s with %s", a.Type().TypeName(), b.Type().TypeName())
}

func sameType(a, b ref.Val) bool { return a.Type().TypeName() == b.Type().TypeName() }

func ordering(holds func(order types.Int) bool) ownFunction {
	return func(e *evaluation, a, b ref.Val) ref.Val {
		comparer, ok := a.(traits.Comparer)
		if !ok || !sameType(a, b) {
			return incomparable(a, b)
		}
		e.spend(comparisonCost(a, b))
		return types.Bool(holds(comparer.Compare(b).(types.Int)))
	}
}

// equal refuses to compare different types, except with null. A tool may well
// read "100" as 100, so calling them unequal would let a call slip past a denial.
func equal(e *evaluation, a, b ref.Val) ref.Val {
	e.spend(comparisonCost(a, b))
	if a.Type() == types.NullType || b.Type() == types.NullType {
		return types.Bool(sameType(a, b))
	}
	if !sameType(a, b) {
		e.spend(errorCost)
		return incomparable(a, b)
	}
	switch a := a.(type) {
	case traits.Lister:
		return equalLists(e, a, b.(traits.Lister))
	case traits.Mapper:
		return equalMaps(e, a, b.(traits.Mapper))
	case *types.Optional:
		if b := b.(*types.Optional); a.HasValue() && b.HasValue() {
			return equal(e, a.GetValue(), b.GetValue())
		}
	}
	return a.Equal(b)
}

func notEqual(e *evaluation, a, b ref.Val) ref.Val {
	same := equal(e, a, b)
	if same, ok := same.(types.Bool); ok {
		return !same
	}
	return same
}

func equalLists(e *evaluation, a, b traits.Lister) ref.Val {
	if length(a) != length(b) {
		return types.False
	}
	others := b.Iterator()
	return every(elements(a), func(item ref.Val) ref.Val { return equal(e, item, others.Next()) })
}

func equalMaps(e *evaluation, a, b traits.Mapper) ref.Val {
	if length(a) != length(b) {
		return types.False
	}
	return every(elements(asRange(e, a, nil).(traits.Lister)), func(name ref.Val) ref.Val {
		other, found := b.Find(name)
		if !found {
			return types.False
		}
		return equal(e, a.Get(name), other)
	})
}

func isIn(e *evaluation, wanted, collection ref.Val) ref.Val {
	switch collection := collection.(type) {
	case traits.Lister:
		e.spend(1)
		return some(elements(collection), func(item ref.Val) ref.Val { return equal(e, wanted, item) })
	case traits.Mapper:
		if name := asName(e, wanted, nil); types.IsError(name) {
			return name
		}
		return collection.Contains(wanted)
	}
	return misapplied("in", wanted, collection)
}

func ofLists(relation func(e *evaluation, a, b traits.Lister) ref.Val) ownFunction {
	return func(e *evaluation, a, b ref.Val) ref.Val {
		first, firstIsList := a.(traits.Lister)
		second, secondIsList := b.(traits.Lister)
		if !firstIsList || !secondIsList {
			return misapplied("a set function", a, b)
		}
		return relation(e, first, second)
	}
}

func hasAll(e *evaluation, list, wanted traits.Lister) ref.Val {
	return every(elements(wanted), func(item ref.Val) ref.Val { return isIn(e, item, list) })
}

func hasAny(e *evaluation, list, wanted traits.Lister) ref.Val {
	return some(elements(wanted), func(item ref.Val) ref.Val { return isIn(e, item, list) })
}

func hasOnly(e *evaluation, list, allowed traits.Lister) ref.Val { return hasAll(e, allowed, list) }

func hasExactly(e *evaluation, a, b traits.Lister) ref.Val {
	if covers := hasAll(e, a, b); covers != types.True {
		return covers
	}
	return hasAll(e, b, a)
}

// every and some treat errors as && and || do: one counts only if nothing decides.
func every(items iter.Seq[ref.Val], test func(ref.Val) ref.Val) ref.Val {
	return decide(types.False, items, test)
}

func some(items iter.Seq[ref.Val], test func(ref.Val) ref.Val) ref.Val {
	return decide(types.True, items, test)
}

func decide(decisive types.Bool, items iter.Seq[ref.Val], test func(ref.Val) ref.Val) ref.Val {
	var otherwise ref.Val = !decisive
	for item := range items {
		switch result := test(item); {
		case result == decisive:
			return decisive
		case types.IsError(result):
			otherwise = result
		}
	}
	return otherwise
}

// elements yields a list's items or a map's keys.
func elements(collection traits.Iterable) iter.Seq[ref.Val] {
	return func(yield func(ref.Val) bool) {
		for items := collection.Iterator(); items.HasNext() == types.True; {
			if !yield(items.Next()) {
				return
			}
		}
	}
}
