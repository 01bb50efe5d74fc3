package memory

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// unlimited leaves room to add two limits.
const unlimited = math.MaxInt64 / 2

func bounds() []Bound {
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	return system{os.DirFS("/")}.bounds(rlimit(syscall.RLIMIT_AS), rlimit(syscall.RLIMIT_DATA), int64(heap.HeapSys))
}

func rlimit(resource int) int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(resource, &limit) != nil {
		return unlimited
	}
	return int64(min(limit.Cur, unlimited))
}

// A system reads /proc and /sys. What cannot be read limits nothing. It is immutable.
type system struct{ root fs.FS }

// bounds takes the process's own limits, and how much of its mappings is heap.
func (s system) bounds(addressSpace, data, heap int64) []Bound {
	// The runtime reserves over a gigabyte of addresses that the heap cannot use.
	left := func(limit int64, used string) int64 {
		return max(limit-max(s.kibibytes("proc/self/status", used)-heap, 0), 0)
	}
	swap := s.kibibytes("proc/meminfo", "SwapTotal")
	all := []Bound{
		{left(addressSpace, "VmSize"), "the limit on address space (ulimit -v) leaves"},
		{left(data, "VmData"), "the limit on data (ulimit -d) leaves"},
		{s.controlGroup(swap), "the container or control group allows"},
	}
	if total := s.kibibytes("proc/meminfo", "MemTotal"); total > 0 {
		all = append(all, Bound{total + swap, "this machine has"})
	}
	return all
}

// controlGroup returns the group's limit, with as much of the machine's swap as it may use.
func (s system) controlGroup(swap int64) int64 {
	resident, both := int64(unlimited), int64(unlimited)
	for _, folder := range s.groupFolders() {
		resident = min(resident, s.limit(folder, "memory.max"), s.limit(folder, "memory.limit_in_bytes"))
		swap = min(swap, s.limit(folder, "memory.swap.max"))
		both = min(both, s.limit(folder, "memory.memsw.limit_in_bytes"))
	}
	return min(resident+swap, both)
}

// groupFolders returns the folders of the process's group and of those above
// it, whose limits hold too, in both versions of control groups.
func (s system) groupFolders() (folders []string) {
	groups := map[string]string{} // by the type of their file system
	for line := range strings.Lines(s.read("proc/self/cgroup")) {
		switch f := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(f) < 3:
		case f[1] == "":
			groups["cgroup2"] = f[2]
		case slices.Contains(strings.Split(f[1], ","), "memory"):
			groups["cgroup"] = f[2]
		}
	}
	for line := range strings.Lines(s.read("proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		mount, kind := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(kind) == 0 || groups[kind[0]] == "" {
			continue
		}
		// A container's mount may show only a part of the tree.
		below, visible := strings.CutPrefix(groups[kind[0]]+"/", strings.TrimSuffix(mount[3], "/")+"/")
		if !visible || strings.HasPrefix(below, "../") {
			continue
		}
		folder := strings.TrimPrefix(mount[4], "/")
		folders = append(folders, folder)
		for name := range strings.FieldsFuncSeq(below, func(r rune) bool { return r == '/' }) {
			folder = path.Join(folder, name)
			folders = append(folders, folder)
		}
	}
	return folders
}

func (s system) limit(folder, name string) int64 {
	n, err := strconv.ParseInt(strings.TrimSpace(s.read(path.Join(folder, name))), 10, 64)
	if err != nil {
		return unlimited // which version 2 spells "max"
	}
	return min(n, unlimited)
}

// kibibytes returns the bytes in a line such as "MemTotal: 1024 kB", or 0.
func (s system) kibibytes(file, key string) int64 {
	for line := range strings.Lines(s.read(file)) {
		if f := strings.Fields(line); len(f) == 3 && f[0] == key+":" {
			n, _ := strconv.ParseInt(f[1], 10, 64)
			return n << 10
		}
	}
	return 0
}

func (s system) read(name string) string {
	data, _ := fs.ReadFile(s.root, name)
	return string(data)
}
