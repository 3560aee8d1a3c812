import { hasAdministrator } from '../support/clouds.js';
import { dayTwo } from '../support/stories/day-two.js';

dayTwo({ hasAdministrator });
