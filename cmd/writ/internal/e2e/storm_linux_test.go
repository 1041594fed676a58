package e2e_test

import "testing"

func TestTwoProcessesOnSQLiteKeepThePromisesInAStorm(t *testing.T) {
	s := newSite(t, stormConfig)
	st := s.storm(2, func(int) *server { return s.serve() })
	fillDisk := func() {
		for i := range st.nodes {
			defer st.nodes[i].Load().limitFiles(0)()
		}
		st.untilTurnedAway()
	}
	st.rage(st.kill, st.freeze, fillDisk, st.kill)
}
