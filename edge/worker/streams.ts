// Streams between the platform and Go. Each reuses one buffer, so a large file leaves no garbage.
const CHUNK_BYTES = 128 << 10;
const STORED_CHUNK_BYTES = 512 << 10;
const REPLAYED_BYTES = 1 << 20;
const DRAIN_MILLISECONDS = 5000;

export class Inflow {
  private reader: ReadableStreamBYOBReader | undefined;
  private buffer: ArrayBuffer | undefined;

  constructor(
    private readonly stream: ReadableStream | null,
    private readonly chunkBytes = CHUNK_BYTES,
    /** A read waits for this many bytes, or for the end. */
    private readonly leastBytes = 1,
  ) {}

  /** Returns bytes that are valid until the next read, or null at the end. */
  async read(): Promise<Uint8Array | null> {
    this.reader ??= this.stream?.getReader({ mode: "byob" });
    const chunk = await this.reader?.readAtLeast(
      this.leastBytes,
      new Uint8Array(this.buffer ?? new ArrayBuffer(this.chunkBytes)),
    );
    this.buffer = chunk?.value?.buffer as ArrayBuffer | undefined;
    return chunk?.value?.length ? chunk.value : null;
  }

  async cancel(): Promise<void> {
    await (this.reader ?? this.stream)?.cancel();
  }
}

/** A stored file is read in large, full chunks, since each one has to wake Go. */
export function storedInflow({ body, size }: R2ObjectBody): Inflow {
  const chunkBytes = Math.max(1, Math.min(size, STORED_CHUNK_BYTES));
  return new Inflow(body, chunkBytes, chunkBytes);
}

/** A request's body, whose start is kept so that another instance can read it again. */
export class Replayable extends Inflow {
  private kept: Uint8Array[] | undefined = [];
  private keptBytes = 0;
  private next = 0;
  private reading = false;

  constructor({ body, headers }: Request) {
    super(body, Math.min(Number(headers.get("content-length")) || CHUNK_BYTES, CHUNK_BYTES));
  }

  override async read(): Promise<Uint8Array | null> {
    const again = this.kept?.[this.next];
    if (again) {
      this.next++;
      return again;
    }
    this.reading = true;
    const chunk = await super.read();
    this.reading = false;
    this.keptBytes += chunk?.length ?? 0;
    if (this.keptBytes > REPLAYED_BYTES) this.kept = undefined;
    if (chunk && this.kept) this.next = this.kept.push(chunk.slice());
    return chunk;
  }

  /** Discards the rest, for a while. A read that is still waiting means that the client has stalled. */
  async drain(): Promise<void> {
    const discard = async (): Promise<void> => {
      while (!this.reading && (await super.read()));
    };
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, DRAIN_MILLISECONDS);
      const done = (): void => resolve(clearTimeout(timer));
      discard().then(done, done);
    });
  }

  rewind(): boolean {
    this.next = 0;
    return this.kept !== undefined && !this.reading;
  }
}

export class Outflow {
  readonly buffer: Uint8Array;
  private readonly writer: WritableStreamDefaultWriter;
  private readonly taken: Promise<unknown> | undefined;
  private closed = false;

  /** `take` may give a promise of what becomes of the bytes. It needn't read them all. */
  constructor(bytes: number, take: (readable: ReadableStream) => Promise<unknown> | undefined) {
    const { readable, writable } = new FixedLengthStream(bytes);
    this.buffer = new Uint8Array(Math.min(bytes, CHUNK_BYTES));
    this.writer = writable.getWriter();
    this.taken = take(readable);
    this.taken?.catch(() => {});
  }

  private settled(step: Promise<void>): Promise<unknown> {
    return this.taken ? Promise.race([step.catch(() => this.taken), this.taken]) : step;
  }

  async write(bytes: number): Promise<void> {
    await this.settled(this.writer.write(this.buffer.subarray(0, bytes)));
  }

  async close(): Promise<unknown> {
    await this.settled(this.writer.close());
    this.closed = true;
    return this.taken;
  }

  abort(): void {
    if (!this.closed) this.writer.abort().catch(() => {});
  }
}
