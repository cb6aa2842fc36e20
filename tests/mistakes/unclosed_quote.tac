striker('Müller).
%       ^ this quote is not closed
