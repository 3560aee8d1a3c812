export const NO_REASON = 'NoReasonReported';
