package network_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shoal-ecs/shoal/network"
)

var triangle = []network.Edge{{0, 1}, {1, 2}, {2, 0}}

func assertLists(t *testing.T, want network.EdgeList, texts ...string) {
	t.Helper()
	for _, text := range texts {
		got, err := network.Read(strings.NewReader(text))
		if assert.NoError(t, err, "%q", text) {
			assert.Equal(t, want, got, "%q", text)
		}
	}
}

func TestListsAsPeopleHaveThem(t *testing.T) {
	numbers, names := []string{"7", "90000000000", "0"}, []string{"Ann Lee", "Zoë", "Bo"}
	assertLists(t, network.EdgeList{Names: numbers, Edges: triangle},
		"# Nodes: 3\n# FromNodeId\tToNodeId\n7\t90000000000\n90000000000\t0\n0\t7\n",
		"% sym\n 7  90000000000 {}\n90000000000 0 # a note\n\n0\t7",
		"\ufeffSource,Target\r\n7,90000000000\r\n,\r\n90000000000, 0\r\nSource,Target\r\n0,7\r\n",
		"Who met whom\ruser;friend\r7;90000000000\r90000000000;0\r0;7\r",
		"Trips from home to work\n7 90000000000\n90000000000 0\n0 7\n",
		",source,target\n0,7,90000000000\n1,90000000000,0\n2,0,7\n",
		"user,friend\n7,90000000000.0\n90000000000,0.0\n0,7.0\n",
		"node1 node2\n7 90000000000\nnode1 node2\n90000000000 0\n0 7\n",
		",7,90000000000,\n,90000000000,0,\n,0,7,\n")
	assertLists(t, network.EdgeList{Names: numbers, Edges: triangle, Weights: []float64{0.5, -2, 1.125}},
		"7 90000000000 0,5\n90000000000 0 -2\n0 7 1,125\n",
		"7 90000000000 .5 1001\n90000000000 0 -2 1002\n0 7 1.125 1003\n")
	assertLists(t, network.EdgeList{Names: names, Edges: triangle},
		"Ann Lee,Zoë\nZoë,Bo\nBo,Ann Lee\n",
		"sep=;\nAnn Lee;Zoë\nZoë;Bo\nBo;Ann Lee\n",
		"\"Ann Lee\" Zoë\nZoë Bo\nBo \"Ann Lee\"\n",
		"Friends, 2020\n\nTO|FROM\nZoë|Ann Lee\nBo|Zoë\nAnn Lee|Bo\n")
	assertLists(t, network.EdgeList{Names: names, Edges: triangle, Weights: []float64{0.5, 2, 3}},
		"Source,Target,Type,Id,Label,timeset,Weight\nAnn Lee,Zoë,Directed,0,\"a, b\",,0.5\nZoë,Bo,Directed,1,,,2\nBo,Ann Lee,Directed,2,,,3\n",
		"a;b;weight\nAnn Lee;Zoë;0,5\nZoë;Bo;2\nBo;Ann Lee;3\n",
		"Ann Lee\tZoë\t5e-1\nZoë\tBo\t2\nBo\tAnn Lee\t3\n")
	assertLists(t, network.EdgeList{Names: []string{"v0", "v1", "v2"}, Edges: triangle}, "v0 v1\nv1 v2\nv2 v0\n", "from to\nv0 v1\nv1 v2\nv2 v0\n")
	assertLists(t, network.EdgeList{Names: []string{"#a", "007"}, Edges: triangle[:1]}, "\"#a\",007\n")
	assertLists(t, network.EdgeList{Names: []string{"a", "b"}, Edges: triangle[:1]}, "\xff\xfea\x00\t\x00b\x00")
}

func TestAFirstEdgeMayStandApartIfItCannotBeAHeader(t *testing.T) {
	pairs, names := []network.Edge{{0, 1}, {2, 3}}, []string{"a", "b", "c", "d"}
	assertLists(t, network.EdgeList{Names: names, Edges: pairs}, "source,target\na,b\nc,d\n")
	assertLists(t, network.EdgeList{Names: names, Edges: pairs, Weights: []float64{1, 2}}, "a,b,1\nc,d,2\n")
	assertLists(t, network.EdgeList{Names: []string{"1", "2", "3", "4"}, Edges: pairs}, "1,2\n3,4\n")
}

func TestABrokenLineGetsItsNumber(t *testing.T) {
	good := strings.Repeat("1 2\n", 70)
	for text, want := range map[string]string{
		"# none\n":                       "no edges",
		"source,target\n":                "no edges",
		"\x1f\x8b\x08\x00":               "unpack it",
		"%%MatrixMarket matrix\n3 3 1":   "Matrix Market",
		good + "\n3\n":                   `line 72, "3", lacks an end`,
		good + "3 x4\n":                  `line 71, "3 x4", is alone`,
		"x1 2\n" + good:                  `line 1, "x1 2", is alone`,
		"1\n" + good:                     `line 1, "1", lacks an end`,
		good + "3 4 5\n":                 `line 71, "3 4 5", has more columns`,
		"a,b,1\nb,c\n":                   `line 2, "b,c", has no weight`,
		"a,b,1\nb,c,NaN\n":               `line 2, "b,c,NaN", has the weight`,
		"a,b,0,5\n":                      `line 1, "a,b,0,5", has more than two ids`,
		"a;b;1,234\n":                    `line 1, "a;b;1,234", has a weight whose comma`,
		"a;b;1,5\nb;c;1.234\n":           "and line 2 a point",
		"a,b\nb,c\n\"c,d\n":              "line 3",
		"a,#b\n#b,a\n":                   `line 1, "a,#b", has an id that starts as a comment`,
		"node1,node2\nnode2,node3\n":     `line 1, "node1,node2", may be a header or an edge`,
		"Target,Weight\nBo,1.5\n":        `line 1, "Target,Weight", names the weights`,
		"person,friend\nAnn,Bo\nBo,Cy\n": `line 1, "person,friend", may be a header or an edge`,
		"0,1\nAnn,Bo\n0,1\nBo,Cy\n":      `line 1, "0,1", may be a header or an edge`,
		"# a\nMy friends\nAnn Bo\n":      `line 2, "My friends", may be a header or an edge`,
		"0,1,2\nAnn,Bo,1.5\n":            `line 1, "0,1,2", may be a header or an edge`,
		"source,from,to\nweb,Ann,Bo\n":   `line 1, "source,from,to", has two columns`,
		"a,Zo\xeb\n":                     "not in UTF-8",
		"1.23E+11,5\n":                   "a spreadsheet has rounded",
		"id,a,b\n0,1,2\n":                `line 1, "id,a,b", does not say which columns`,
		"1,2\nsource,target\n3,4\n":      `line 2, "source,target", is a header below`,
		good + strings.Repeat("1", 2e6):  "line 71 is longer",
	} {
		_, err := network.Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestAFileBeyondTheLimitIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "vast.txt")
	_, err := network.ReadFile(path)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, 2<<30+1))
	_, err = network.ReadFile(path)
	assert.ErrorContains(t, err, "vast.txt: it is larger than the limit of 2 GiB")
}
