package memory

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

const (
	version1 = "40 36 0:36 /docker/a /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
	version2 = "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n"
)

func machine(files map[string]string) system {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return system{root}
}

func TestControlGroups(t *testing.T) {
	const swap = 50
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"none": {nil, unlimited},
		"a parent's limit, and some swap": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "proc/self/mountinfo": version2,
			"sys/fs/cgroup/a/memory.max": "1000\n", "sys/fs/cgroup/a/b/memory.max": "max\n",
			"sys/fs/cgroup/a/b/memory.swap.max": "7\n", "sys/fs/cgroup/c/memory.max": "1\n",
		}, 1007},
		"a container, with all the swap": {map[string]string{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": version2, "sys/fs/cgroup/memory.max": "1000\n",
		}, 1050},
		"a container in version 1": {map[string]string{
			"proc/self/cgroup": "5:cpu:/\n4:memory:/docker/a\n0::/\n", "proc/self/mountinfo": version1,
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n", "sys/fs/cgroup/memory/memory.memsw.limit_in_bytes": "1020\n",
		}, 1020},
		"another group's mount": {map[string]string{
			"proc/self/cgroup": "4:memory:/docker/ab\n", "proc/self/mountinfo": version1,
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
		}, unlimited},
	} {
		assert.Equal(t, c.want, machine(c.files).controlGroup(swap), name)
	}
}

func TestLimitsLeaveWhatIsNotYetMapped(t *testing.T) {
	var got []int64
	for _, b := range machine(map[string]string{
		"proc/self/status": "VmSize:\t 100 kB\nVmData:\t 30 kB\n", "proc/meminfo": "MemTotal: 900 kB\nSwapTotal: 9 kB\n",
	}).bounds(400<<10, 200<<10, 10<<10) {
		got = append(got, b.Bytes)
	}
	assert.Equal(t, []int64{310 << 10, 180 << 10, unlimited, 909 << 10}, got)
}
