/** An error answer. Each service words it in its own way. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly type?: string,
  ) {
    super(message);
  }
}

export function fail(status: number, message: string, type?: string): never {
  throw new Refusal(status, message, type);
}
