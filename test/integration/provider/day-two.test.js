// These stories run on the real lab too: see test/e2e/day-two.test.js.
import { story } from '../../support/scenario.js';
import { teamLabels } from '../../support/stories/team-labels.js';

story("a Machine's labels", teamLabels);
