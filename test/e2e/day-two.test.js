import { story } from '../support/scenario.js';
import { teamLabels } from '../support/stories/team-labels.js';

story("a Machine's labels", teamLabels);
