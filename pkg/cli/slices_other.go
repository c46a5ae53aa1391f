//go:build !linux

package cli

func askForShortSlices() {}
