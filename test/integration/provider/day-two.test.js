import { dayTwo } from '../../support/stories/day-two.js';

dayTwo({ hasAdministrator: true });
