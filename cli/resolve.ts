import { fileURLToPath } from 'node:url';

/** The file that importing a package would load. Only a module can ask. */
export const pathOf = (name: string): string => fileURLToPath(import.meta.resolve(name));
