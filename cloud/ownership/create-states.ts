// The state machine for the create requests of one slot (see mark.ts). After a time-out, a 5xx or a change of leader, a
// request may have been applied, or may be applied later, so sending it again blindly would make a duplicate. We assume
// that a request is applied within the settle time (`--settle-time`) or never.

export type StateName =
  /** Every create has had a clear answer. */
  | 'Settled'
  /** An earlier leader had the object before it was provisioned, and may have sent a create that status does not show. */
  | 'Unknown'
  /** A request has been sent, and we are waiting for the answer. */
  | 'InFlight'
  /** A create got no clear answer. Until the deadline it may still be applied. */
  | 'Pending'
  /** As Pending, but what that create would use has been deleted, such as a server's ports. */
  | 'Superseded'
  /** The deadline has passed. A very late duplicate is still possible, so we list once more before we delete. */
  | 'Expired';

export type CreateEvent =
  /** We are about to send a request. */
  | 'send'
  /** It succeeded, or was clearly refused. */
  | 'answer'
  /** It ended with an ambiguous error. */
  | 'noAnswer'
  /** We act as if an earlier leader had sent a create, so that status passes it on to the next. */
  | 'assumeSent'
  | 'supersede'
  | 'expire'
  /** Something in the cloud suggests that there is a duplicate. */
  | 'suspectDuplicate';

export interface CreateState {
  name: StateName;
  /** When a request can no longer be applied, in milliseconds since the epoch. */
  deadline: number;
  /** Of InFlight: the state to return to, since the answer to one request says nothing about earlier ones. */
  previous?: CreateState;
}

export const SETTLED: CreateState = { name: 'Settled', deadline: 0 };

/** An event that a row does not list changes nothing. */
const TRANSITIONS: Record<StateName, Partial<Record<CreateEvent, StateName | 'previous'>>> = {
  Settled: { send: 'InFlight', suspectDuplicate: 'Expired' },
  Unknown: { send: 'InFlight', assumeSent: 'Pending', supersede: 'Superseded', expire: 'Settled' },
  InFlight: { answer: 'previous', noAnswer: 'Pending' },
  Pending: { send: 'InFlight', supersede: 'Superseded', expire: 'Expired' },
  Superseded: { send: 'InFlight', expire: 'Expired' },
  Expired: { send: 'InFlight' },
};

export function transition(state: CreateState, event: CreateEvent, now: number, settleMs: number): CreateState {
  const name = TRANSITIONS[state.name][event];
  if (!name || (event === 'expire' && now < state.deadline)) return state;
  if (name === 'previous') return state.previous ?? SETTLED;
  if (event === 'send')
    return { name, deadline: now + settleMs, previous: transition(state, 'assumeSent', now, settleMs) };
  return { name, deadline: event === 'noAnswer' ? now + settleMs : state.deadline };
}

/** Whether status lists the slot under `ownership.unsettled`. */
export function isUnsettled({ name }: CreateState): boolean {
  return name === 'InFlight' || name === 'Pending' || name === 'Superseded';
}

/** Whether a create that we cannot account for may have filled the slot, or may still do so. */
export function createMayBeApplied(state: CreateState): boolean {
  return isUnsettled(state) || state.name === 'Unknown';
}

/** Whether the slot may hold a second resource, now or later. */
export function mayHaveDuplicate(state: CreateState): boolean {
  return isUnsettled(state) || state.name === 'Expired';
}
