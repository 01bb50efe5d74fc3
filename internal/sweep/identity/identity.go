// Package identity names the program and the files that a sweep's results depend on.
package identity

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
)

// File returns the SHA-256 of a file, in hexadecimal.
func File(path string) (string, error) {
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errors.New("it is not a plain file, which every run could read; name one")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it is only read
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Build names this program by its source, if the go command vouches for all of that,
// and then it is the same for every processor. Otherwise it is a hash of the executable.
var Build = sync.OnceValues(func() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		if name, ok := ofSource(info); ok {
			return name, nil
		}
	}
	path, err := "/proc/self/exe", error(nil) // which stays this program even if the file is replaced
	if runtime.GOOS != "linux" {
		path, err = os.Executable()
	}
	if err != nil {
		return "", fmt.Errorf("identifying the program: %w", err)
	}
	sum, err := File(path)
	if err != nil {
		return "", fmt.Errorf("identifying the program: %w", err)
	}
	return "executable " + sum[:32], nil
})

func ofSource(info *debug.BuildInfo) (string, bool) {
	hash, clean := sha256.New(), info.Main.Sum != ""
	_, _ = fmt.Fprintln(hash, info.GoVersion, info.Path, info.Main.Sum) // a hash never fails
	for _, s := range info.Settings {
		clean = clean || s.Key == "vcs.modified" && s.Value == "false"
		if slices.Contains([]string{"vcs.revision", "-tags", "-ldflags", "-gcflags", "GOEXPERIMENT"}, s.Key) {
			_, _ = fmt.Fprintln(hash, s.Key, s.Value)
		}
	}
	// The list of modules differs between platforms, and go.mod, which is part of the source, fixes their versions.
	for _, m := range info.Deps {
		if m.Replace != nil {
			m = m.Replace
		}
		clean = clean && m.Sum != ""
	}
	return fmt.Sprintf("source %s %s %x", info.Path, info.Main.Version, hash.Sum(nil)[:16]), clean
}
