// Whose cameras the user sees.
import {deployment} from './api.js';

/** Such a user sees nothing of the service as a whole, and may change only how a camera watches. */
export const isLimited = () => deployment.limitedTo.length > 0;

/** The labels that choose their cameras. */
export const limitText = () => deployment.limitedTo.map((limit) => limit.replace(/^label:/, '')).join(', ');
