// Package suggest finds the name that a user meant to type.
package suggest

import (
	"fmt"
	"slices"
	"strings"
)

// DidYouMean returns `; did you mean "X"?` for the candidate that name most likely misspells,
// and "" if none is close.
func DidYouMean(name string, candidates []string) string {
	const longest = 100
	typed := []rune(strings.ToLower(name))
	if len(typed) > longest {
		return ""
	}
	best, bestDistance := "", min(len(typed)/3, 3)
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > 4*longest {
			continue
		}
		meant := []rune(strings.ToLower(candidate))
		if max(len(meant)-len(typed), len(typed)-len(meant)) > bestDistance {
			continue
		}
		if d := editDistance(typed, meant); d < bestDistance || d == bestDistance && (best == "" || candidate < best) {
			best, bestDistance = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// List returns the names in order for a message, or only their number if they would flood it.
func List(names []string) string {
	const longest = 30
	if len(names) > longest {
		return fmt.Sprintf("%d names", len(names))
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
