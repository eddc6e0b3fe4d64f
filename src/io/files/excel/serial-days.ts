// Excel numbers days from 1 January 1900, which is day 1, and counts a 29 February that 1900 did not have.

/** 1 January 1970 in the two date systems. */
const UNIX_EPOCH = { from1900: 25_569, from1904: 24_107 };
const FALSE_LEAP_DAY = 60;
/** The day after the year 9999. */
export const END_SERIAL = 2_958_466;

/**
 * Days since 1970. The false leap day is read as 28 February. Day 0, on which Excel puts times of day, is 30 December
 * 1899, from which LibreOffice counts earlier dates back.
 */
export function dayOfSerial(serial: number, date1904: boolean): number {
  if (date1904) return serial - UNIX_EPOCH.from1904;
  return serial - UNIX_EPOCH.from1900 + Number(serial >= 1 && serial < FALSE_LEAP_DAY);
}

/** The serial number of a moment given in days since 1970, if Excel can show it. */
export function serialOfDay(day: number): number | undefined {
  const counted = day + UNIX_EPOCH.from1900;
  const serial = counted < FALSE_LEAP_DAY + 1 ? counted - 1 : counted;
  return serial >= 1 && serial < END_SERIAL ? serial : undefined;
}
