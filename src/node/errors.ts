const CAUSES: Record<string, string> = {
  ENOENT: 'There is no such file or folder; check the path.',
  ENOTDIR: 'Part of the path is not a folder; check the path.',
  EEXIST: 'Part of the path is not a folder; check the path.',
  EISDIR: 'This is a folder; name a file.',
  ELOOP: 'The links in the path lead in a circle; check the path.',
  EACCES: 'Permission is denied; check who may read and write it.',
  EPERM: 'Permission is denied; check who may read and write it.',
  EROFS: 'The disk is read-only; write somewhere else.',
  ENOSPC: 'The disk is full; free some space or write somewhere else.',
  EDQUOT: 'The disk quota is used up; free some space or write somewhere else.',
  EFBIG: 'The file has grown larger than the system allows; write somewhere else.',
};

/** A fault that belongs to one file. Its message is the file's name and one sentence; `code` is the system's, if any. */
export class FileError extends Error {
  readonly code?: string;

  constructor(path: string, cause: unknown) {
    const { code, message } = cause as NodeJS.ErrnoException;
    super(`${path}: ${CAUSES[code ?? ''] ?? message}`, { cause });
    this.code = code;
  }
}

/** Does the work, and names the file in any error that does not name one yet. */
export async function aboutFile<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof FileError ? error : new FileError(path, error);
  }
}

/** The same for synchronous work. */
export function aboutFileNow<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof FileError ? error : new FileError(path, error);
  }
}
