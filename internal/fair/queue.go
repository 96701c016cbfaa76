// Package fair queues work so that one namespace's backlog does not delay another's.
package fair

import (
	"math"
	"slices"
)

// Queue is first in, first out within a namespace, and takes namespaces in turn. Its zero value is empty.
// It is not safe for concurrent use.
type Queue[T any] struct {
	items map[string][]T
	// turns lists the namespaces that have items; the first is next.
	turns []string
}

// Push adds an item behind those of its namespace.
func (q *Queue[T]) Push(namespace string, item T) {
	if q.items == nil {
		q.items = map[string][]T{}
	}
	if len(q.items[namespace]) == 0 {
		q.turns = append(q.turns, namespace)
	}
	q.items[namespace] = append(q.items[namespace], item)
}

// Standing says how much a namespace already holds, and whether it may have more.
type Standing func(namespace string) (held int, eligible bool)

// Pop takes the oldest item of the eligible namespace that holds least; among equals, of the next in turn. With a nil
// standing, all are eligible and equal.
func (q *Queue[T]) Pop(standing Standing) (item T, found bool) {
	i := q.next(standing)
	if i < 0 {
		return item, false
	}
	namespace := q.turns[i]
	q.turns = slices.Delete(q.turns, i, i+1)
	items := q.items[namespace]
	item = items[0]
	clear(items[:1])
	if len(items) == 1 {
		delete(q.items, namespace)
	} else {
		q.items[namespace], q.turns = items[1:], append(q.turns, namespace)
	}
	return item, true
}

func (q *Queue[T]) next(standing Standing) int {
	best, least := -1, math.MaxInt
	for i, namespace := range q.turns {
		if standing == nil {
			return i
		}
		if held, eligible := standing(namespace); eligible && held < least {
			best, least = i, held
		}
	}
	return best
}
